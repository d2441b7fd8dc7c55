; An address mode takes a base, a scaled index and the constants of both. lea does the same for arithmetic.
define i32 @load(ptr %p, i64 %i) {
  %j = add i64 %i, 2
  %at = getelementptr { i32, i32 }, ptr %p, i64 %j, i32 1
  %r = load i32, ptr %at
  ret i32 %r
}
define i64 @sum(i64 %x, i64 %y) {
  %s = shl i64 %y, 2
  %t = add i64 %x, %s
  %r = add i64 %t, 7
  ret i64 %r
}
define i64 @product(i64 %x) {
  %r = mul i64 %x, 40
  ret i64 %r
}

;; asm
; load:
;   movl 20(%rdi,%rsi,8), %eax
;   retq
; sum:
;   leaq 7(%rdi,%rsi,4), %rax
;   retq
; product:
;   leaq (%rdi,%rdi,4), %rax
;   shlq $3, %rax
;   retq
;; has 20\(%rdi,%rsi,8\)
;; has leaq\s+7\(%rdi,%rsi,4\)
;; lacks imul
