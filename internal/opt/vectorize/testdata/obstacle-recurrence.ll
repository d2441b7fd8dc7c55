; Each step of this hash mixes two operations, so the lanes cannot be combined afterwards.
define void @f(ptr noalias %in, ptr noalias %out, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %s = phi i32 [ 0, %entry ], [ %s.next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %in, i64 %i
  %x = load i32, ptr %x.at
  %mixed = xor i32 %s, %x
  %s.next = mul i32 %mixed, 16777619
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  store i32 %s.next, ptr %out
  ret void
}

;; explain -mcpu=haswell | grep : scalar|^  [a-z-]
; @f, loop %loop at line 5: scalar
;   each iteration needs a result of the one before, in a way that is no reduction
;   at:  %s.next = mul i32 %mixed, 16777619
;; has no reduction
