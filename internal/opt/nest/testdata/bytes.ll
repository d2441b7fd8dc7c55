; Sums of integers may be reordered, so the lanes hold their terms, and one instruction adds four products.
define void @f(ptr noalias %c, ptr %a, ptr %b, i64 %n) {
entry:
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %i.latch ]
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %i.loop ], [ %j.next, %j.latch ]
  br label %k.loop
k.loop:
  %k = phi i64 [ 0, %j.loop ], [ %k.next, %k.loop ]
  %sum = phi i32 [ 0, %j.loop ], [ %sum.next, %k.loop ]
  %x.row = mul nsw i64 %i, %n
  %x.index = add nsw i64 %x.row, %k
  %x.at = getelementptr inbounds i8, ptr %a, i64 %x.index
  %x = load i8, ptr %x.at
  %y.row = mul nsw i64 %j, %n
  %y.index = add nsw i64 %y.row, %k
  %y.at = getelementptr inbounds i8, ptr %b, i64 %y.index
  %y = load i8, ptr %y.at
  %x.wide = zext i8 %x to i32
  %y.wide = sext i8 %y to i32
  %term = mul nsw i32 %x.wide, %y.wide
  %sum.next = add nsw i32 %sum, %term
  %k.next = add nuw nsw i64 %k, 1
  %k.done = icmp eq i64 %k.next, %n
  br i1 %k.done, label %j.latch, label %k.loop
j.latch:
  %z.row = mul nsw i64 %i, %n
  %z.index = add nsw i64 %z.row, %j
  %z.at = getelementptr inbounds i32, ptr %c, i64 %z.index
  store i32 %sum.next, ptr %z.at
  %j.next = add nuw nsw i64 %j, 1
  %j.done = icmp eq i64 %j.next, %n
  br i1 %j.done, label %i.latch, label %j.loop
i.latch:
  %i.next = add nuw nsw i64 %i, 1
  %i.done = icmp eq i64 %i.next, %n
  br i1 %i.done, label %exit, label %i.loop
exit:
  ret void
}

;; explain -mcpu=icelake-server | grep - the tile
;   - the tile: 4 iterations of loop 2 by 4 of loop 1, with 64 of loop 3 in the lanes
;; has of loop 3 in the lanes

;; asm -mcpu=icelake-server | quiet
;; has (?s)(vpdpbusd.*){16}
