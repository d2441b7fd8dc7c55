; Each iteration reads what was stored four before. That allows four lanes, whatever is asked for.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %out, i64 %i
  %x = load i32, ptr %x.at
  %y = add i32 %x, 1
  %ahead = add nuw nsw i64 %i, 4
  %to = getelementptr inbounds i32, ptr %out, i64 %ahead
  store i32 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 60
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; explain -mcpu=haswell -force-vector-width=8 | grep dependence
;   - a dependence through memory 4 iterations apart
;; has vectorized 4 x

;; run -force-vector-width=8
