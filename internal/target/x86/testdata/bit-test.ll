; A bit whose place varies is tested by bt, which needs no mask on the place.
define i1 @f(i64 %x, i64 %n) {
  %place = and i64 %n, 63
  %bit = shl i64 1, %place
  %and = and i64 %x, %bit
  %r = icmp ne i64 %and, 0
  ret i1 %r
}

;; asm
; f:
;   btq %rsi, %rdi
;   setb %al
;   retq
;; has btq
;; lacks and|shl
