; A rare block is moved out of its loop, so an ordinary trip takes one jump: the one back.
define void @f(ptr %x, ptr %log, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %at = getelementptr i32, ptr %x, i64 %i
  %v = load volatile i32, ptr %at
  %bad = icmp slt i32 %v, 0
  br i1 %bad, label %rare, label %latch, !prof !0
rare:
  store volatile i32 777, ptr %log
  br label %latch
latch:
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
!0 = !{!"branch_weights", i32 1, i32 2000}

;; asm
; f:
;   xorl %eax, %eax
; .LBB0_1:
;   movl (%rdi,%rax,4), %ecx
;   testl %ecx, %ecx
;   js .LBB0_2
; .LBB0_3:
;   incq %rax
;   cmpq %rdx, %rax
;   jne .LBB0_1
; .LBB0_4:
;   retq
; .LBB0_2:
;   movl $777, (%rsi)
;   jmp .LBB0_3
;; has (?s)retq.*\$777
