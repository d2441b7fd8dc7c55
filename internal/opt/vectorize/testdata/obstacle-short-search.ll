; A search of a few elements ends before vectors could pay.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %x.at = getelementptr inbounds i8, ptr %in, i64 %i
  %x = load i8, ptr %x.at
  %found = icmp ult i8 %x, 3
  br i1 %found, label %exit, label %latch
latch:
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 24
  br i1 %done, label %exit, label %loop
exit:
  store i64 %i, ptr %out
  ret void
}

;; explain -mcpu=haswell | grep : scalar|^  [a-z-]
; @f, loop %loop at line 5: scalar
;   it is a search of too few elements
;   at:  br i1 %found, label %exit, label %latch
;; has too few elements
