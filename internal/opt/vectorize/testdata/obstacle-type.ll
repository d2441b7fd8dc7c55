; No lane holds 128 bits.
define void @f(ptr noalias %in, ptr noalias %out, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i128, ptr %in, i64 %i
  %x = load i128, ptr %x.at
  %to = getelementptr inbounds i128, ptr %out, i64 %i
  store i128 %x, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; explain -mcpu=haswell | grep : scalar|^  [a-z-]
; @f, loop %loop at line 5: scalar
;   it computes on a type that cannot be a lane
;   at:  %x = load i128, ptr %x.at
;; has cannot be a lane
