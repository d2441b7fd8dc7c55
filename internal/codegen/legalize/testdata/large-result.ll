; A result that does not fit in registers goes through a hidden pointer.
define [12 x i64] @f(i64 %x) {
  %r = insertvalue [12 x i64] poison, i64 %x, 11
  ret [12 x i64] %r
}

;; asm
; f:
;   movq %rsi, 88(%rdi)
;   movq %rdi, %rax
;   retq
;; has 88\(%rdi\)
