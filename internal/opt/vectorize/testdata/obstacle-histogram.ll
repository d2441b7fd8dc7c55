; Two lanes may count in the same bin.
define void @f(ptr noalias %in, ptr noalias %out, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i8, ptr %in, i64 %i
  %x = load i8, ptr %x.at
  %bin = zext i8 %x to i64
  %count.at = getelementptr inbounds i32, ptr %out, i64 %bin
  %count = load i32, ptr %count.at
  %more = add i32 %count, 1
  store i32 %more, ptr %count.at
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; explain -mcpu=haswell | grep : scalar|^  [a-z-]
; @f, loop %loop at line 5: scalar
;   two iterations may access the same element, through indices that depend on data
;   at:  store i32 %more, ptr %count.at
;   and: %count = load i32, ptr %count.at
;; has same element
