; A short is converted as it is, with no extension first.
target triple = "nvptx64-nvidia-cuda"

define float @f(ptr %p) {
  %x = load i16, ptr %p
  %real = sitofp i16 %x to float
  ret float %real
}

;; asm -mcpu=sm_80 | grep ^\s+[a-z]
;   ld.param.b64 %rd1, [f_param_0];
;   ld.b16 %rs2, [%rd1];
;   cvt.rn.f32.s16 %r3, %rs2;
;   st.param.b32 [func_retval0], %r3;
;   ret;
;; has cvt.rn.f32.s16
;; lacks cvt.s32
