; Counting matches needs no lanes as wide as the count.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %s = phi i64 [ 0, %entry ], [ %s.next, %loop ]
  %x.at = getelementptr inbounds i8, ptr %in, i64 %i
  %x = load i8, ptr %x.at
  %match = icmp ult i8 %x, 100
  %one = zext i1 %match to i64
  %s.next = add i64 %s, %one
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 250
  br i1 %done, label %exit, label %loop
exit:
  store i64 %s.next, ptr %out
  ret void
}

;; asm -mcpu=icelake-server | quiet
;; has popcnt
;; run
