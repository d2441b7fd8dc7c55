; A transposition goes through registers, with neither gathers nor scatters.
define void @f(ptr noalias %in, ptr %out) {
entry:
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %i.latch ]
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %i.loop ], [ %j.next, %j.loop ]
  %x.row = mul nsw i64 %i, 45
  %x.index = add nsw i64 %x.row, %j
  %x.at = getelementptr inbounds i32, ptr %in, i64 %x.index
  %x = load i32, ptr %x.at
  %y.row = mul nsw i64 %j, 70
  %y.index = add nsw i64 %y.row, %i
  %y.at = getelementptr inbounds i32, ptr %out, i64 %y.index
  store i32 %x, ptr %y.at
  %j.next = add nuw nsw i64 %j, 1
  %j.done = icmp eq i64 %j.next, 45
  br i1 %j.done, label %i.latch, label %j.loop
i.latch:
  %i.next = add nuw nsw i64 %i, 1
  %i.done = icmp eq i64 %i.next, 70
  br i1 %i.done, label %exit, label %i.loop
exit:
  ret void
}

;; explain -mcpu=skylake-avx512 | grep transposed
;   - an operand is transposed, with 12 KiB of stack
;; has transposed

;; run -in=12600 -out=12600
