; A filter: the position in the output advances by the count of the mask.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %join ]
  %s = phi i64 [ 0, %entry ], [ %s.next, %join ]
  %x.at = getelementptr inbounds i32, ptr %in, i64 %i
  %x = load i32, ptr %x.at
  %keep = icmp sgt i32 %x, 0
  br i1 %keep, label %put, label %join
put:
  %to = getelementptr inbounds i32, ptr %out, i64 %s
  store i32 %x, ptr %to
  %more = add nsw i64 %s, 1
  br label %join
join:
  %s.next = phi i64 [ %more, %put ], [ %s, %loop ]
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 61
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; asm -mcpu=skylake-avx512 | quiet
;; has vpcompressd
;; run -force-vector-width=8
