; A small counted loop gets a loop of four iterations at once ahead of it.
define void @count(ptr %x, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %to = getelementptr inbounds i64, ptr %x, i64 %i
  store i64 %i, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
;; ir -passes=unroll | grep :$|store|br
