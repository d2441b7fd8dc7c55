; The loop that stores is innermost, and the arrays may overlap. The sum moves into registers behind one check.
define void @f(ptr %in, ptr %out) {
entry:
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %i.latch ]
  br label %k.loop
k.loop:
  %k = phi i64 [ 0, %i.loop ], [ %k.next, %k.latch ]
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %k.loop ], [ %j.next, %j.loop ]
  %x.row = mul nsw i64 %i, 21
  %x.index = add nsw i64 %x.row, %k
  %x.at = getelementptr inbounds i32, ptr %in, i64 %x.index
  %x = load i32, ptr %x.at
  %y.row = mul nsw i64 %k, 37
  %y.index = add nsw i64 %y.row, %j
  %y.at = getelementptr inbounds i32, ptr %in, i64 %y.index
  %y = load i32, ptr %y.at
  %old.row = mul nsw i64 %i, 37
  %old.index = add nsw i64 %old.row, %j
  %old.at = getelementptr inbounds i32, ptr %out, i64 %old.index
  %old = load i32, ptr %old.at
  %via = add i32 %x, %y
  %new = call i32 @llvm.smin.i32(i32 %old, i32 %via)
  store i32 %new, ptr %old.at
  %j.next = add nuw nsw i64 %j, 1
  %j.done = icmp eq i64 %j.next, 37
  br i1 %j.done, label %k.latch, label %j.loop
k.latch:
  %k.next = add nuw nsw i64 %k, 1
  %k.done = icmp eq i64 %k.next, 21
  br i1 %k.done, label %i.latch, label %k.loop
i.latch:
  %i.next = add nuw nsw i64 %i, 1
  %i.done = icmp eq i64 %i.next, 13
  br i1 %i.done, label %exit, label %i.loop
exit:
  ret void
}

;; explain -mcpu=haswell | grep - the order|overlap$
;   - the order: loop 1 in blocks of 1560, loop 2 in blocks of 21, loop 3, loop 1, loop 2
;   - the plain nest runs if it is small, or if its arrays overlap
;   - a check at run time that its arrays do not overlap
;; has tiled

;; run -in=3108 -out=1924
