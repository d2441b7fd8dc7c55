; The place of the minimum. Of equal elements, the first stays.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %least = phi i8 [ 99, %entry ], [ %least.next, %loop ]
  %s = phi i64 [ -1, %entry ], [ %s.next, %loop ]
  %x.at = getelementptr inbounds i8, ptr %in, i64 %i
  %x = load i8, ptr %x.at
  %key = and i8 %x, 15
  %less = icmp ult i8 %key, %least
  %least.next = select i1 %less, i8 %key, i8 %least
  %s.next = select i1 %less, i64 %i, i64 %s
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 200
  br i1 %done, label %exit, label %loop
exit:
  store i64 %s.next, ptr %out
  ret void
}

;; explain -mcpu=haswell -force-vector-width=8 | grep minimum
;   - the place of a minimum or maximum
;; has place of a minimum

;; run -force-vector-width=8
