; The result of an unsigned comparison is added from the carry flag.
define i64 @f(i64 %n, i64 %a, i64 %b) {
  %c = icmp ult i64 %a, %b
  %one = zext i1 %c to i64
  %r = add i64 %n, %one
  ret i64 %r
}

;; asm
; f:
;   cmpq %rdx, %rsi
;   adcq $0, %rdi
;   movq %rdi, %rax
;   retq
;; has adcq
;; lacks set
