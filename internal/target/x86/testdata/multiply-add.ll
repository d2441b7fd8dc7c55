; A negation and a load both fold into the fused multiply-add.
define <8 x float> @f(<8 x float> %x, <8 x float> %y, ptr %p) {
  %z = load <8 x float>, ptr %p
  %n = fneg <8 x float> %x
  %m = fmul contract <8 x float> %n, %y
  %r = fadd contract <8 x float> %m, %z
  ret <8 x float> %r
}

;; asm -mcpu=haswell
; f:
;   vfnmadd213ps (%rdi), %ymm1, %ymm0
;   retq
;; has vfnmadd213ps\s+\(%rdi\)
