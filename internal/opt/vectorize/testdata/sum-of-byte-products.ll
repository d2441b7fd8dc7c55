; A dot product of bytes is Arm's udot.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  %other = getelementptr inbounds i8, ptr %in, i64 128
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %s = phi i32 [ 0, %entry ], [ %s.next, %loop ]
  %x.at = getelementptr inbounds i8, ptr %in, i64 %i
  %x = load i8, ptr %x.at
  %y.at = getelementptr inbounds i8, ptr %other, i64 %i
  %y = load i8, ptr %y.at
  %a = zext i8 %x to i32
  %b = zext i8 %y to i32
  %product = mul i32 %a, %b
  %s.next = add i32 %s, %product
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 125
  br i1 %done, label %exit, label %loop
exit:
  store i32 %s.next, ptr %out
  ret void
}

;; asm -mtriple=aarch64-linux-gnu -mcpu=neoverse-n1 | quiet
;; has udot
;; run
