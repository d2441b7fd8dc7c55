; A loop that waits for its divider gains nothing from sharing its counter and its branch.
define void @f(ptr noalias %in, ptr noalias %out, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i64, ptr %in, i64 %i
  %x = load i64, ptr %x.at
  %q = udiv i64 %n, %x
  %to = getelementptr inbounds i64, ptr %out, i64 %i
  store i64 %q, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; ir -passes=unroll -mcpu=haswell | grep udiv
;   %q = udiv i64 %n, %x
