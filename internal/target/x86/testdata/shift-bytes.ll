; Bytes are shifted as words, and the bits that crossed are cleared.
define <16 x i8> @f(<16 x i8> %x) {
  %r = lshr <16 x i8> %x, splat (i8 3)
  ret <16 x i8> %r
}

;; asm
; f:
;   psrlw $3, %xmm0
;   pand .LCPI0_0(%rip), %xmm0
;   retq
;; has psrlw
