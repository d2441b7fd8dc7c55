; The weights of its branch say that this loop runs about three times.
define void @f(ptr noalias %in, ptr noalias %out, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %s = phi i64 [ 0, %entry ], [ %s.next, %loop ]
  %x.at = getelementptr inbounds i64, ptr %in, i64 %i
  %x = load i64, ptr %x.at
  %s.next = xor i64 %s, %x
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop, !prof !0
exit:
  store i64 %s.next, ptr %out
  ret void
}

!0 = !{!"branch_weights", i32 100, i32 200}

;; explain -mcpu=haswell | grep : scalar|too few
; @f, loop %loop at line 5: scalar
;   it has too few iterations to repay the work around a vector loop
;; has too few iterations to repay
