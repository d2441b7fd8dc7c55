; A rounding mode forbids ptxas to fuse, so it is left out where the IR allows contraction.
target triple = "nvptx64-nvidia-cuda"

define float @f(float %x, float %y, float %z) {
  %product = fmul contract float %x, %y
  %sum = fadd contract float %product, %z
  %exact = fadd float %sum, %z
  ret float %exact
}

;; asm -mcpu=sm_80 | grep ^\s+[a-z]
;   ld.param.b32 %r1, [f_param_0];
;   ld.param.b32 %r2, [f_param_1];
;   ld.param.b32 %r3, [f_param_2];
;   mul.f32 %r4, %r1, %r2;
;   add.f32 %r5, %r4, %r3;
;   add.rn.f32 %r6, %r5, %r3;
;   st.param.b32 [func_retval0], %r6;
;   ret;
;; has mul.f32
;; has add.rn.f32
