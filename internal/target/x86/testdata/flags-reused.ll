; Two choices share one comparison.
define i64 @f(i64 %x, i64 %y, ptr %p) {
  %c = icmp slt i64 %x, %y
  %a = select i1 %c, i64 %x, i64 7
  %b = select i1 %c, i64 9, i64 %y
  store i64 %a, ptr %p
  ret i64 %b
}

;; asm
; f:
;   cmpq %rsi, %rdi
;   movl $7, %eax
;   cmovlq %rdi, %rax
;   movl $9, %ecx
;   cmovlq %rcx, %rsi
;   movq %rax, (%rdx)
;   movq %rsi, %rax
;   retq
;; lacks (?s)cmpq.*cmpq
