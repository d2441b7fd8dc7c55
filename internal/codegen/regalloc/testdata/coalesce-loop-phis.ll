; Each phi shares a register with the value that it takes on the back edge, so the loop has no move.
define i64 @f(i64 %x, i64 %n) {
entry:
  br label %loop
loop:
  %hash = phi i64 [ %x, %entry ], [ %mixed, %loop ]
  %left = phi i64 [ %n, %entry ], [ %fewer, %loop ]
  %scaled = mul i64 %hash, %hash
  %mixed = xor i64 %scaled, %left
  %fewer = add i64 %left, -1
  %done = icmp eq i64 %fewer, 0
  br i1 %done, label %exit, label %loop
exit:
  ret i64 %mixed
}

;; asm -O0 | loop
; .LBB0_1:
;   imulq %rdi, %rdi
;   xorq %rsi, %rdi
;   decq %rsi
;   jne .LBB0_1
;; lacks mov
