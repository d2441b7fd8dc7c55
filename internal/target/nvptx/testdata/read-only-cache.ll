; What a kernel only reads, through a pointer that aliases nothing, comes through the read-only cache.
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @k(ptr noalias readonly %in, ptr noalias %out) {
  %x = load i32, ptr %in
  store i32 %x, ptr %out
  ret void
}

;; asm -mcpu=sm_80 | grep ^\s+[a-z]
;   ld.param.b64 %rd1, [k_param_0];
;   ld.param.b64 %rd2, [k_param_1];
;   cvta.to.global.u64 %rd3, %rd1;
;   cvta.to.global.u64 %rd4, %rd2;
;   ld.global.nc.b32 %r5, [%rd3];
;   st.global.b32 [%rd4], %r5;
;   ret;
;; has ld.global.nc
;; has st.global
