; Bytes are multiplied as the even and the odd halves of words, with no shuffle.
define <16 x i8> @f(<16 x i8> %x, <16 x i8> %y) {
  %r = mul <16 x i8> %x, %y
  ret <16 x i8> %r
}

;; asm -mcpu=haswell
; f:
;   vpand .LCPI0_0(%rip), %xmm0, %xmm2
;   vpsrlw $8, %xmm1, %xmm3
;   vpmullw %xmm3, %xmm2, %xmm2
;   vpmullw %xmm1, %xmm0, %xmm0
;   vpand .LCPI0_1(%rip), %xmm0, %xmm0
;   vpor %xmm2, %xmm0, %xmm0
;   retq
;; lacks punpck|pack
