; C computes this blend of bytes on int, and 16 bits are enough.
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
  %three = mul nuw nsw i32 %a, 3
  %sum = add nuw nsw i32 %three, %b
  %quarter = lshr i32 %sum, 2
  %z = trunc i32 %quarter to i8
  store i8 %z, ptr %y.at
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 250
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; ir -mcpu=haswell -force-vector-width=8 | quiet
;; has lshr <8 x i16>
;; lacks <8 x i32> %
;; run
