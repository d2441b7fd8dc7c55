; Narrow terms are summed in as many lanes as their bytes fill.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %s = phi i64 [ 0, %entry ], [ %s.next, %loop ]
  %x.at = getelementptr inbounds i8, ptr %in, i64 %i
  %x = load i8, ptr %x.at
  %wide = zext i8 %x to i64
  %s.next = add i64 %s, %wide
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 250
  br i1 %done, label %exit, label %loop
exit:
  store i64 %s.next, ptr %out
  ret void
}

;; asm -mcpu=haswell | quiet
;; has vpsadbw
;; run
