; Running an iteration twice does no harm here, so the last vector steps back to end at the last element.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  %byte = load i8, ptr %in
  %low = and i8 %byte, 31
  %some = zext i8 %low to i64
  %n = add i64 %some, 29
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i8, ptr %in, i64 %i
  %x = load i8, ptr %x.at
  %y = add i8 %x, 1
  %to = getelementptr inbounds i8, ptr %out, i64 %i
  store i8 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; explain | grep overlaps
;   - a tail that overlaps the last vector
;; has overlaps the last vector

;; run
