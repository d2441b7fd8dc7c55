; A call has no vector form.
define void @f(ptr noalias %in, ptr noalias %out, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @g(i64 %i)
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

declare void @g(i64)

;; explain -mcpu=haswell | grep : scalar|^  [a-z-]
; @f, loop %loop at line 5: scalar
;   it calls a function
;   at:  call void @g(i64 %i)
;; has calls a function
