; The sum of a vector's bytes is their difference from zero.
define i8 @f(<16 x i8> %x) {
  %r = call i8 @llvm.vector.reduce.add.v16i8(<16 x i8> %x)
  ret i8 %r
}

;; asm
; f:
;   xorps %xmm1, %xmm1
;   psadbw %xmm1, %xmm0
;   pshufd $14, %xmm0, %xmm1
;   paddq %xmm1, %xmm0
;   movq %xmm0, %rax
;   retq
;; has psadbw
