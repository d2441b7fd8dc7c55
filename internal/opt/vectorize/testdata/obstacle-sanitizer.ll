; A sanitizer would report the bytes that a search reads past its exit.
define void @f(ptr noalias %in, ptr noalias %out, i64 %n) sanitize_address {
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
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  store i64 %i, ptr %out
  ret void
}

;; explain -mcpu=haswell | grep : scalar|^  [a-z-]
; @f, loop %loop at line 5: scalar
;   it would read beyond its exit, in memory that is not known to be readable
;   at:  %x = load i8, ptr %x.at
;; has not known to be readable
