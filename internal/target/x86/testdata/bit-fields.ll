; A field takes a shift and a mask, and a mask of whole bytes is a move. BMI2 masks by a count.
define i32 @byte(i32 %x) {
  %s = lshr i32 %x, 16
  %r = and i32 %s, 255
  ret i32 %r
}
define i64 @low(i64 %x, i64 %n) {
  %high = shl i64 -1, %n
  %mask = xor i64 %high, -1
  %r = and i64 %x, %mask
  ret i64 %r
}

;; asm -mcpu=haswell
; byte:
;   shrl $16, %edi
;   movzbl %dil, %eax
;   retq
; low:
;   bzhiq %rsi, %rdi, %rax
;   retq
;; has movzbl
;; has bzhiq
