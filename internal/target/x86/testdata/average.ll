; The rounded average of bytes is not widened.
define void @f(ptr noalias %out, ptr %a, ptr %b) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %pa = getelementptr inbounds i8, ptr %a, i64 %i
  %x = load i8, ptr %pa
  %pb = getelementptr inbounds i8, ptr %b, i64 %i
  %y = load i8, ptr %pb
  %wx = zext i8 %x to i32
  %wy = zext i8 %y to i32
  %s = add i32 %wx, %wy
  %t = add i32 %s, 1
  %h = lshr i32 %t, 1
  %r = trunc i32 %h to i8
  %to = getelementptr inbounds i8, ptr %out, i64 %i
  store i8 %r, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 1024
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; asm -mcpu=x86-64 -force-vector-width=16 -force-vector-interleave=1 | loop
; .LBB0_5:
;   movups (%rax,%rsi), %xmm0
;   movups (%rax,%rdx), %xmm1
;   pavgb %xmm1, %xmm0
;   movups %xmm0, (%rax,%rdi)
;   addq $16, %rax
;   cmpq $1024, %rax
;   jne .LBB0_5
;; has pavgb
