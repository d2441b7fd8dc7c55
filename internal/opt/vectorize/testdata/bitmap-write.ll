; A comparison is stored in a bitmap as its mask.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %in, i64 %i
  %x = load i32, ptr %x.at
  %above = icmp sgt i32 %x, 0
  %byte = lshr i64 %i, 3
  %word.at = getelementptr inbounds i8, ptr %out, i64 %byte
  %word = load i8, ptr %word.at
  %low = trunc i64 %i to i8
  %number = and i8 %low, 7
  %one = zext i1 %above to i8
  %bit = shl i8 %one, %number
  %new = or i8 %word, %bit
  store i8 %new, ptr %word.at
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 61
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; asm -mcpu=haswell | quiet
;; has movmsk

;; run -out=8 -force-vector-width=16

;; run -out=8 -force-vector-width=4
