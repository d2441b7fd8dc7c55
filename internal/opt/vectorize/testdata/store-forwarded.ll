; A load may read what a conditional store has just written. It takes that from a select, and not from memory.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %join ]
  %x.at = getelementptr inbounds i8, ptr %in, i64 %i
  %x = load i8, ptr %x.at
  %to = getelementptr inbounds i8, ptr %out, i64 %i
  %low = icmp slt i8 %x, 0
  br i1 %low, label %put, label %join
put:
  store i8 %x, ptr %to
  br label %join
join:
  %old = load i8, ptr %to
  %new = mul i8 %old, 3
  store i8 %new, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 256
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; ir -mcpu=haswell -force-vector-width=8 | quiet
;; has store <8 x i8>
;; lacks masked
;; run -force-vector-width=8
