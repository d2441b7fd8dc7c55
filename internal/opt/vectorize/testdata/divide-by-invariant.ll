; One division ahead of the loop finds a reciprocal, which the lanes multiply by.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  %byte = load i8, ptr %in
  %some = zext i8 %byte to i32
  %divisor = add i32 %some, 1
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %in, i64 %i
  %x = load i32, ptr %x.at
  %q = sdiv i32 %x, %divisor
  %to = getelementptr inbounds i32, ptr %out, i64 %i
  store i32 %q, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 61
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; explain -mcpu=haswell -force-vector-width=8 | grep reciprocal
;   - division by an invariant, through its reciprocal
;; has through its reciprocal

;; run -force-vector-width=8
