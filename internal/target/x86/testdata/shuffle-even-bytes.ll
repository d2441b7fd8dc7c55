; The even bytes of two registers are a pack.
define <16 x i8> @f(<32 x i8> %x) {
  %pair = call { <16 x i8>, <16 x i8> } @llvm.vector.deinterleave2.v32i8(<32 x i8> %x)
  %r = extractvalue { <16 x i8>, <16 x i8> } %pair, 0
  ret <16 x i8> %r
}

;; asm
; f:
;   movups .LCPI0_0(%rip), %xmm2
;   pand %xmm2, %xmm0
;   pand %xmm2, %xmm1
;   packuswb %xmm1, %xmm0
;   retq
;; has packuswb
