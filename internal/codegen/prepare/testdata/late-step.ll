; The old value of the counter is stored and tested after its step, and still the two share a register.
define void @f(ptr %in, ptr %out) optsize {
entry:
  %byte = load i8, ptr %in
  %low = and i8 %byte, 15
  %n = zext i8 %low to i32
  br label %loop
loop:
  %i = phi i32 [ %n, %entry ], [ %next, %loop ]
  %next = add nsw i32 %i, -1
  store volatile i32 %i, ptr %out
  %done = icmp eq i32 %i, 0
  br i1 %done, label %end, label %loop
end:
  ret void
}

;; asm | loop
; .LBB0_1:
;   movl %eax, (%rsi)
;   decl %eax
;   cmpl $-1, %eax
;   jne .LBB0_1
;; lacks mov. %\w+, %

;; run
