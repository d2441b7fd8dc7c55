; Three lanes are computed as four.
define <3 x float> @f(<3 x float> %x, <3 x float> %y) {
  %r = fmul <3 x float> %x, %y
  ret <3 x float> %r
}

;; asm
; f:
;   mulps %xmm1, %xmm0
;   retq
;; has mulps
;; lacks mulss
