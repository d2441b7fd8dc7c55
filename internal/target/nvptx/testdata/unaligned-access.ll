; A vector that is aligned to half its size takes two accesses.
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @k(ptr addrspace(1) %p) {
  store <4 x i32> <i32 1, i32 2, i32 3, i32 4>, ptr addrspace(1) %p, align 8
  ret void
}

;; asm -mcpu=sm_80 | grep ^\s+[a-z]
;   ld.param.b64 %rd1, [k_param_0];
;   st.global.v2.b32 [%rd1], {1, 2};
;   st.global.v2.b32 [%rd1+8], {3, 4};
;   ret;
;; has st.global.v2
;; lacks v4
