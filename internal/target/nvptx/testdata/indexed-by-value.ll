; A struct that a kernel takes by value, and only reads, is indexed where it lies. One that it writes is copied.
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @reads(ptr byval([64 x float]) align 4 %table, i64 %i, ptr %out) {
  %at = getelementptr float, ptr %table, i64 %i
  %x = load float, ptr %at
  store float %x, ptr %out
  ret void
}

define ptx_kernel void @writes(ptr byval([2 x float]) align 4 %table, i64 %i, i64 %j, ptr %out) {
  %to = getelementptr float, ptr %table, i64 %j
  store float 1.0, ptr %to
  %at = getelementptr float, ptr %table, i64 %i
  %x = load float, ptr %at
  store float %x, ptr %out
  ret void
}

;; asm -mcpu=sm_80 | grep ^\s+[a-z]
;   mov.b64 %rd1, reads_param_0;
;   ld.param.b64 %rd2, [reads_param_1];
;   ld.param.b64 %rd3, [reads_param_2];
;   cvta.to.global.u64 %rd4, %rd3;
;   mad.lo.s64 %rd5, %rd2, 4, %rd1;
;   ld.param.b32 %r6, [%rd5];
;   st.global.b32 [%rd4], %r6;
;   ret;
;   ld.param.b64 %rd1, [writes_param_1];
;   ld.param.b64 %rd2, [writes_param_2];
;   ld.param.b64 %rd3, [writes_param_3];
;   cvta.to.global.u64 %rd4, %rd3;
;   mov.b64 %rd5, $L__slot0;
;   ld.param.b32 %r6, [writes_param_0];
;   st.local.b32 [$L__slot0], %r6;
;   ld.param.b32 %r7, [writes_param_0+4];
;   st.local.b32 [$L__slot0+4], %r7;
;   mad.lo.s64 %rd8, %rd2, 4, %rd5;
;   st.local.b32 [%rd8], 1065353216;
;   mad.lo.s64 %rd9, %rd1, 4, %rd5;
;   ld.local.b32 %r10, [%rd9];
;   st.global.b32 [%rd4], %r10;
;   ret;
;; has ld.param.b32 %r\d+, \[%rd
;; lacks (?s)local.*reads_param
;; has st.local
