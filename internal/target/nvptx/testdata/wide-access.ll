; An aligned vector is loaded and stored whole, and computed lane by lane.
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @k(ptr addrspace(1) %p) {
  %x = load <4 x float>, ptr addrspace(1) %p, align 16
  %y = fadd <4 x float> %x, %x
  store <4 x float> %y, ptr addrspace(1) %p, align 16
  ret void
}

;; asm -mcpu=sm_80 | grep ^\s+[a-z]
;   ld.param.b64 %rd1, [k_param_0];
;   ld.global.v4.b32 {%r2, %r3, %r4, %r5}, [%rd1];
;   add.rn.f32 %r6, %r2, %r2;
;   add.rn.f32 %r7, %r3, %r3;
;   add.rn.f32 %r8, %r4, %r4;
;   add.rn.f32 %r9, %r5, %r5;
;   st.global.v4.b32 [%rd1], {%r6, %r7, %r8, %r9};
;   ret;
;; has ld.global.v4
;; has st.global.v4
