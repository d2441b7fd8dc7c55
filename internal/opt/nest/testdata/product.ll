; A product in strict order. The tile is as large as the registers allow.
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
  %sum = phi float [ 0.0, %j.loop ], [ %sum.next, %k.loop ]
  %x.row = mul nsw i64 %i, %n
  %x.index = add nsw i64 %x.row, %k
  %x.at = getelementptr inbounds float, ptr %a, i64 %x.index
  %x = load float, ptr %x.at
  %y.row = mul nsw i64 %k, %n
  %y.index = add nsw i64 %y.row, %j
  %y.at = getelementptr inbounds float, ptr %b, i64 %y.index
  %y = load float, ptr %y.at
  %sum.next = call float @llvm.fmuladd.f32(float %x, float %y, float %sum)
  %k.next = add nuw nsw i64 %k, 1
  %k.done = icmp eq i64 %k.next, %n
  br i1 %k.done, label %j.latch, label %k.loop
j.latch:
  %z.row = mul nsw i64 %i, %n
  %z.index = add nsw i64 %z.row, %j
  %z.at = getelementptr inbounds float, ptr %c, i64 %z.index
  store float %sum.next, ptr %z.at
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

;; explain -mcpu=skylake-avx512 | grep - the order|- the tile|packed
;   - the order: loop 1 in blocks of 1542, loop 3 in blocks of 85, loop 2, loop 1, loop 3
;   - the tile: 64 iterations of loop 2 by 6 of loop 1
;   - an operand is packed, with 22 KiB of stack
;; has 64 iterations of loop 2 by 6 of loop 1
;; has \d+% of the peak

;; explain -mcpu=haswell | grep - the tile
;   - the tile: 24 iterations of loop 2 by 4 of loop 1
;; has by \d of loop 1

;; ir -mcpu=haswell | quiet
;; has llvm.stackrestore
;; lacks reassoc

;; explain -mcpu=haswell -force-vector-width=8 | quiet
;; lacks tiled
