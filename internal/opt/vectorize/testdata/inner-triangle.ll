; In a triangle, the lanes run the inner loop different numbers of times.
define void @f(ptr noalias %in, ptr noalias %out, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  br label %inner
inner:
  %k = phi i64 [ 0, %loop ], [ %k.next, %inner ]
  %s = phi i8 [ 0, %loop ], [ %s.next, %inner ]
  %row = getelementptr inbounds [16 x i8], ptr %in, i64 %k
  %x.at = getelementptr inbounds i8, ptr %row, i64 %i
  %x = load i8, ptr %x.at
  %s.next = add i8 %s, %x
  %k.next = add nuw nsw i64 %k, 1
  %last = icmp eq i64 %k.next, %i
  br i1 %last, label %latch, label %inner
latch:
  %to = getelementptr inbounds i8, ptr %out, i64 %i
  store i8 %s.next, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; explain -mcpu=haswell -force-vector-width=8 | grep by lane
;   - an inner loop whose count differs by lane, under a mask
;; has count differs by lane
