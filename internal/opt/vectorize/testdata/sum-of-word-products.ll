; A dot product of 16-bit numbers multiplies and adds pairs in one instruction.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  %other = getelementptr inbounds i8, ptr %in, i64 128
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %s = phi i32 [ 0, %entry ], [ %s.next, %loop ]
  %x.at = getelementptr inbounds i16, ptr %in, i64 %i
  %x = load i16, ptr %x.at
  %y.at = getelementptr inbounds i16, ptr %other, i64 %i
  %y = load i16, ptr %y.at
  %a = sext i16 %x to i32
  %b = sext i16 %y to i32
  %product = mul i32 %a, %b
  %s.next = add i32 %s, %product
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 64
  br i1 %done, label %exit, label %loop
exit:
  store i32 %s.next, ptr %out
  ret void
}

;; asm -mcpu=haswell | quiet
;; has vpmaddwd
;; run
