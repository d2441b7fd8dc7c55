; Each lane takes the element of the lane before it, so nothing is loaded twice.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %last = phi i32 [ 0, %entry ], [ %x, %loop ]
  %x.at = getelementptr inbounds i32, ptr %in, i64 %i
  %x = load i32, ptr %x.at
  %change = sub i32 %x, %last
  %to = getelementptr inbounds i32, ptr %out, i64 %i
  store i32 %change, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 61
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; explain -mcpu=haswell -force-vector-width=8 | grep before
;   - a value from the iteration before
;; has iteration before

;; run -force-vector-width=8
