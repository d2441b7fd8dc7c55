; BMI has an instruction for each of these.
define i64 @clear_lowest(i64 %x) {
  %less = add i64 %x, -1
  %r = and i64 %x, %less
  ret i64 %r
}
define i64 @keep_lowest(i64 %x) {
  %minus = sub i64 0, %x
  %r = and i64 %minus, %x
  ret i64 %r
}

;; asm -mcpu=haswell
; clear_lowest:
;   blsrq %rdi, %rax
;   retq
; keep_lowest:
;   blsiq %rdi, %rax
;   retq
;; has blsrq
;; has blsiq
