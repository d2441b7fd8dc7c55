; A vector of one lane is a scalar.
define void @f(ptr %in, ptr %out) {
  %x = load <1 x i64>, ptr %in, align 1
  %r = mul <1 x i64> %x, %x
  store <1 x i64> %r, ptr %out, align 1
  ret void
}

;; asm
; f:
;   movq (%rdi), %rax
;   imulq %rax, %rax
;   movq %rax, (%rsi)
;   retq
;; lacks xmm

;; run
