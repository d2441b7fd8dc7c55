; Before AVX-512, x >= y without signs is umin(x, y) == y.
define <16 x i8> @f(<16 x i8> %x, <16 x i8> %y) {
  %c = icmp uge <16 x i8> %x, %y
  %r = sext <16 x i1> %c to <16 x i8>
  ret <16 x i8> %r
}

;; asm
; f:
;   pminub %xmm1, %xmm0
;   pcmpeqb %xmm1, %xmm0
;   retq
;; has pminub
