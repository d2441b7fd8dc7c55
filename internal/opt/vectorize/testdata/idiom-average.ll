; A rounded average of bytes is one instruction.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i8, ptr %in, i64 %i
  %x = load i8, ptr %x.at
  %y.at = getelementptr inbounds i8, ptr %out, i64 %i
  %y = load i8, ptr %y.at
  %a = zext i8 %x to i32
  %b = zext i8 %y to i32
  %sum = add nuw nsw i32 %a, %b
  %rounded = add nuw nsw i32 %sum, 1
  %half = lshr i32 %rounded, 1
  %z = trunc i32 %half to i8
  store i8 %z, ptr %y.at
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 250
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; asm -mcpu=haswell | quiet
;; has vpavgb
;; run
