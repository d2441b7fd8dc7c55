; pmuludq ignores the high halves, so they are not cleared.
define <2 x i64> @f(<2 x i64> %a, <2 x i64> %b) {
  %x = and <2 x i64> %a, splat (i64 4294967295)
  %y = and <2 x i64> %b, splat (i64 4294967295)
  %r = mul <2 x i64> %x, %y
  ret <2 x i64> %r
}

;; asm
; f:
;   pmuludq %xmm1, %xmm0
;   retq
;; has pmuludq
;; lacks pand
