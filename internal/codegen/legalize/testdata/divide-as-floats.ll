; Narrow lanes are divided as floats, which hold every quotient closely enough.
define void @f(ptr %in, ptr %out) {
  %x = load <8 x i16>, ptr %in, align 1
  %odd = or <8 x i16> %x, splat (i16 1)
  %r = udiv <8 x i16> splat (i16 -1), %odd
  store <8 x i16> %r, ptr %out, align 1
  ret void
}

;; asm -mcpu=haswell
; f:
;   vmovups .LCPI0_0(%rip), %xmm0
;   vpor (%rdi), %xmm0, %xmm0
;   vpmovzxwd %xmm0, %ymm0
;   vcvtdq2ps %ymm0, %ymm0
;   vmovups .LCPI0_1(%rip), %ymm1
;   vdivps %ymm0, %ymm1, %ymm0
;   vcvttps2dq %ymm0, %ymm0
;   vextractf128 $1, %ymm0, %xmm1
;   vpackusdw %xmm1, %xmm0, %xmm0
;   vmovups %xmm0, (%rsi)
;   vzeroupper
;   retq
;; has vdivps

;; run
