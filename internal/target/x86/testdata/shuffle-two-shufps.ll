; With SSE2, any shuffle of the floats of two registers takes two instructions.
define <4 x float> @f(<4 x float> %x, <4 x float> %y) {
  %r = shufflevector <4 x float> %x, <4 x float> %y, <4 x i32> <i32 2, i32 1, i32 0, i32 7>
  ret <4 x float> %r
}

;; asm
; f:
;   movaps %xmm0, %xmm2
;   shufps $240, %xmm1, %xmm2
;   shufps $134, %xmm2, %xmm0
;   retq
;; has shufp
;; lacks pand|por
