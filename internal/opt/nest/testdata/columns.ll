; Each element depends on the one above it. The columns are independent, so the walk down them becomes one along rows.
define void @f(ptr %m, i64 %n, i64 %stride) {
entry:
  br label %c.loop
c.loop:
  %c = phi i64 [ 0, %entry ], [ %c.next, %c.latch ]
  br label %r.loop
r.loop:
  %r = phi i64 [ 1, %c.loop ], [ %r.next, %r.loop ]
  %above = add nsw i64 %r, -1
  %beside = add nsw i64 %c, 0
  %x.row = mul nsw i64 %above, %stride
  %x.index = add nsw i64 %x.row, %beside
  %x.at = getelementptr inbounds double, ptr %m, i64 %x.index
  %x = load double, ptr %x.at
  %y = fadd double %x, 1.0
  %z.row = mul nsw i64 %r, %stride
  %z.index = add nsw i64 %z.row, %c
  %z.at = getelementptr inbounds double, ptr %m, i64 %z.index
  store double %y, ptr %z.at
  %r.next = add nuw nsw i64 %r, 1
  %r.done = icmp eq i64 %r.next, %n
  br i1 %r.done, label %c.latch, label %r.loop
c.latch:
  %c.next = add nuw nsw i64 %c, 1
  %c.done = icmp eq i64 %c.next, %n
  br i1 %c.done, label %exit, label %c.loop
exit:
  ret void
}

;; explain -mcpu=haswell | grep - the order
;   - the order: loop 2 in blocks of 8, loop 1, loop 2
;; has tiled
