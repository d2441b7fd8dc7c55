; A lane past the exit could hold a wild pointer.
define void @f(ptr noalias %in, ptr noalias %out, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %p.at = getelementptr inbounds ptr, ptr %in, i64 %i
  %p = load ptr, ptr %p.at
  %x = load i32, ptr %p
  %found = icmp eq i32 %x, 0
  br i1 %found, label %exit, label %latch
latch:
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  store i64 %i, ptr %out
  ret void
}

;; explain -mcpu=haswell | grep : scalar|^  [a-z-]
; @f, loop %loop at line 5: scalar
;   it could load from unmapped memory in an iteration after its exit
;   at:  %x = load i32, ptr %p
;; has unmapped memory
