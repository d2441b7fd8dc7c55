; One field of wide records is read one lane at a time, or gathered.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %field = mul nuw nsw i64 %i, 7
  %x.at = getelementptr inbounds i8, ptr %in, i64 %field
  %x = load i8, ptr %x.at
  %to = getelementptr inbounds i8, ptr %out, i64 %i
  store i8 %x, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 37
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; explain -mcpu=haswell -force-vector-width=8 | grep strided
;   - strided accesses
;; has strided accesses

;; run -in=253 -force-vector-width=8
