; phminposuw finds any minimum or maximum of words, once some bits are flipped.
define i16 @f(<8 x i16> %x) {
  %r = call i16 @llvm.vector.reduce.smax.v8i16(<8 x i16> %x)
  ret i16 %r
}

;; asm -mcpu=x86-64-v2
; f:
;   pxor .LCPI0_0(%rip), %xmm0
;   phminposuw %xmm0, %xmm0
;   movd %xmm0, %eax
;   xorl $32767, %eax
;   retq
;; has phminposuw
