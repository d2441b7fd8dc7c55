; AVX-512 narrows lanes as it stores them.
define void @f(<16 x i32> %x, ptr %p) {
  %r = trunc <16 x i32> %x to <16 x i8>
  store <16 x i8> %r, ptr %p
  ret void
}

;; asm -mcpu=skylake-avx512
; f:
;   vpmovdb %zmm0, (%rdi)
;   vzeroupper
;   retq
;; has vpmovdb\s+%zmm0, \(%rdi\)
