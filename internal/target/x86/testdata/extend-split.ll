; An extension that is wider than a register reads each part from memory, with no shuffle.
define <16 x i64> @f(ptr %p) {
  %x = load <16 x i32>, ptr %p
  %r = sext <16 x i32> %x to <16 x i64>
  ret <16 x i64> %r
}

;; asm -mcpu=skylake-avx512
; f:
;   vpmovsxdq (%rdi), %zmm0
;   vpmovsxdq 32(%rdi), %zmm1
;   retq
;; has vpmovsxdq\s+32\(%rdi\)
