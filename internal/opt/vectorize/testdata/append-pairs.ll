; A pair of words is appended as one wide lane.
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
  %place = trunc i64 %i to i32
  %place.to = getelementptr inbounds i32, ptr %out, i64 %s
  store i32 %place, ptr %place.to
  %second = add nsw i64 %s, 1
  %x.to = getelementptr inbounds i32, ptr %out, i64 %second
  store i32 %x, ptr %x.to
  %more = add nsw i64 %s, 2
  br label %join
join:
  %s.next = phi i64 [ %more, %put ], [ %s, %loop ]
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 61
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; asm -mcpu=znver4 | quiet
;; has vpcompressq

;; run -out=512 -force-vector-width=8
