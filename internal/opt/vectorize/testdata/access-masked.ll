; A store under a condition writes only the lanes in which that holds.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %join ]
  %x.at = getelementptr inbounds i32, ptr %in, i64 %i
  %x = load i32, ptr %x.at
  %positive = icmp sgt i32 %x, 0
  br i1 %positive, label %put, label %join
put:
  %to = getelementptr inbounds i32, ptr %out, i64 %i
  store i32 %x, ptr %to
  br label %join
join:
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 61
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; ir -mcpu=haswell -force-vector-width=8 | quiet
;; has masked.store
;; run -force-vector-width=8
