; A product that may be contracted is fused into the difference, in a vector or a scalar.
target triple = "aarch64-linux-gnu"

define <4 x float> @vector(<4 x float> %z, <4 x float> %x, <4 x float> %y) {
  %product = fmul contract <4 x float> %x, %y
  %rest = fsub contract <4 x float> %z, %product
  ret <4 x float> %rest
}

define double @scalar(double %z, double %x, double %y) {
  %product = fmul contract double %x, %y
  %rest = fsub contract double %product, %z
  ret double %rest
}

;; asm
; vector:
;   fmls v0.4s, v1.4s, v2.4s
;   ret
; scalar:
;   fnmsub d0, d1, d2, d0
;   ret
;; has fmls
;; has fnmsub
;; lacks fmul
