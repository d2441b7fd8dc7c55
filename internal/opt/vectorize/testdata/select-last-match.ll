; The last element that is below a bound.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %s = phi i8 [ -1, %entry ], [ %s.next, %loop ]
  %x.at = getelementptr inbounds i8, ptr %in, i64 %i
  %x = load i8, ptr %x.at
  %match = icmp ult i8 %x, 20
  %s.next = select i1 %match, i8 %x, i8 %s
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 200
  br i1 %done, label %exit, label %loop
exit:
  store i8 %s.next, ptr %out
  ret void
}

;; explain -mcpu=haswell -force-vector-width=8 | grep last iteration
;   - the last iteration in which a condition holds
;; has a condition holds

;; run -force-vector-width=8
