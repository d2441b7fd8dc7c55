; A sum that lives in memory becomes a phi, and is stored once after the loop.
define void @total(ptr noalias %sum, ptr %x, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr i32, ptr %x, i64 %i
  %v = load i32, ptr %from
  %old = load i32, ptr %sum
  %new = add i32 %old, %v
  store i32 %new, ptr %sum
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
;; ir -passes=hoist
;; has phi i32
