; A loop of three iterations becomes straight code.
define void @count(ptr %x) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %to = getelementptr inbounds i64, ptr %x, i64 %i
  store i64 %i, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 3
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
;; ir -passes=unroll-tiny
;; lacks phi
