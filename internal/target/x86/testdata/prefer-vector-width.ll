; A function that prefers 256 bits does without the 512-bit registers, even for a wider type.
define void @f(ptr %p) "prefer-vector-width"="256" "min-legal-vector-width"="0" {
  %x = load <16 x float>, ptr %p
  %y = fadd <16 x float> %x, %x
  store <16 x float> %y, ptr %p
  ret void
}

;; asm -mcpu=skylake-avx512
; f:
;   vmovups (%rdi), %ymm0
;   vmovups 32(%rdi), %ymm1
;   vaddps %ymm0, %ymm0, %ymm0
;   vaddps %ymm1, %ymm1, %ymm1
;   vmovups %ymm0, (%rdi)
;   vmovups %ymm1, 32(%rdi)
;   vzeroupper
;   retq
;; lacks zmm
