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
  br i1 %done, label %exit, label %loop, !llvm.loop !0
exit:
  ret i64 %mixed
}
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}

;; asm | loop
; .LBB0_5:
;   imulq %rdi, %rdi
;   xorq %rsi, %rdi
;   leaq -1(%rsi), %rax
;   imulq %rdi, %rdi
;   xorq %rax, %rdi
;   leaq -2(%rsi), %rax
;   imulq %rdi, %rdi
;   xorq %rax, %rdi
;   leaq -3(%rsi), %rax
;   imulq %rdi, %rdi
;   xorq %rax, %rdi
;   addq $-4, %rsi
;   cmpq %rcx, %rsi
;   jne .LBB0_5
;; lacks mov
