; The two arms of a branch store to one place, which is one store of a select, with no mask.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %join ]
  %x.at = getelementptr inbounds i32, ptr %in, i64 %i
  %x = load i32, ptr %x.at
  %to = getelementptr inbounds i32, ptr %out, i64 %i
  %positive = icmp sgt i32 %x, 0
  br i1 %positive, label %then, label %else
then:
  store i32 %x, ptr %to
  br label %join
else:
  store i32 7, ptr %to
  br label %join
join:
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 64
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; ir -passes=loop-vectorize -mcpu=haswell -force-vector-width=8 | quiet
;; has store <8 x i32>
;; lacks masked.store
;; run -passes=loop-vectorize -force-vector-width=8
