; One instruction gives both halves of a product.
define void @f(ptr %in, ptr %out) {
  %at = getelementptr i64, ptr %in, i64 1
  %x = load i64, ptr %in
  %y = load i64, ptr %at
  %a = zext i64 %x to i128
  %b = zext i64 %y to i128
  %product = mul i128 %a, %b
  store i128 %product, ptr %out
  ret void
}

;; asm -mcpu=haswell
; f:
;   movq (%rdi), %rdx
;   movq 8(%rdi), %rax
;   mulxq %rax, %rcx, %rax
;   movq %rcx, (%rsi)
;   movq %rax, 8(%rsi)
;   retq
;; lacks imul

;; run
