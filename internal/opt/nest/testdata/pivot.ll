; Each row is updated by one of its own elements. The inner loop is split there, and then has no dependence.
define void @f(ptr noalias %in, ptr %out) {
entry:
  br label %k.loop
k.loop:
  %k = phi i64 [ 0, %entry ], [ %k.next, %k.latch ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %k.loop ], [ %i.next, %i.latch ]
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %i.loop ], [ %j.next, %j.loop ]
  %x.row = mul nsw i64 %i, 29
  %x.index = add nsw i64 %x.row, %k
  %x.at = getelementptr inbounds i32, ptr %out, i64 %x.index
  %x = load i32, ptr %x.at
  %y.row = mul nsw i64 %k, 29
  %y.index = add nsw i64 %y.row, %j
  %y.at = getelementptr inbounds i32, ptr %in, i64 %y.index
  %y = load i32, ptr %y.at
  %old.row = mul nsw i64 %i, 29
  %old.index = add nsw i64 %old.row, %j
  %old.at = getelementptr inbounds i32, ptr %out, i64 %old.index
  %old = load i32, ptr %old.at
  %term = mul i32 %x, %y
  %new = sub i32 %old, %term
  store i32 %new, ptr %old.at
  %j.next = add nuw nsw i64 %j, 1
  %j.done = icmp eq i64 %j.next, 29
  br i1 %j.done, label %i.latch, label %j.loop
i.latch:
  %i.next = add nuw nsw i64 %i, 1
  %i.done = icmp eq i64 %i.next, 29
  br i1 %i.done, label %k.latch, label %i.loop
k.latch:
  %k.next = add nuw nsw i64 %k, 1
  %k.done = icmp eq i64 %k.next, 29
  br i1 %k.done, label %exit, label %k.loop
exit:
  ret void
}

;; explain -mcpu=haswell | grep j.loop at
; @f, loop %j.loop at line 11: vectorized 8 x 4
;; has j.loop at line \d+: vectorized

;; run -in=3364 -out=3364
