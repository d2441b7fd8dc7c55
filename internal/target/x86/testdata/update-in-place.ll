; A load, a change and a store are one instruction, and so is an atomic one whose result is unused.
define void @f(ptr %p, ptr %q, i32 %n) {
  %x = load i32, ptr %p
  %y = add i32 %n, %x
  store i32 %y, ptr %p
  %old = atomicrmw or ptr %q, i32 1 seq_cst
  ret void
}

;; asm
; f:
;   addl %edx, (%rdi)
;   lock orl $1, (%rsi)
;   retq
;; has addl\s+%edx, \(%rdi\)
;; has lock orl
