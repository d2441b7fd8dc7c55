; Without pshufb, words cross the middle of a register in pairs.
define <8 x i16> @f(<8 x i16> %x) {
  %r = call <8 x i16> @llvm.vector.reverse.v8i16(<8 x i16> %x)
  ret <8 x i16> %r
}

;; asm
; f:
;   pshuflw $27, %xmm0, %xmm0
;   pshufhw $27, %xmm0, %xmm0
;   pshufd $78, %xmm0, %xmm0
;   retq
;; has pshuflw
;; lacks pextrw|pand
