; A partition fills one array from both ends, as LLVM leaves it: with one store at a chosen place.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %low = phi i32 [ 0, %entry ], [ %low.next, %loop ]
  %high = phi i32 [ 60, %entry ], [ %high.next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %in, i64 %i
  %x = load i32, ptr %x.at
  %back = icmp sgt i32 %x, -1
  %k = select i1 %back, i32 %high, i32 %low
  %wide = sext i32 %k to i64
  %x.to = getelementptr inbounds i32, ptr %out, i64 %wide
  store i32 %x, ptr %x.to
  %up = lshr i32 %x, 31
  %low.next = add nsw i32 %low, %up
  %down = sext i1 %back to i32
  %high.next = add nsw i32 %high, %down
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 61
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; asm -mcpu=znver4 | quiet
;; has vpcompressd
;; lacks scatter

;; run -out=244 -force-vector-width=8
