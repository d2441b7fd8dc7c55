; A look-up in a table.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i8, ptr %in, i64 %i
  %x = load i8, ptr %x.at
  %low = and i8 %x, 63
  %index = zext i8 %low to i64
  %y.at = getelementptr inbounds i32, ptr %in, i64 %index
  %y = load i32, ptr %y.at
  %to = getelementptr inbounds i32, ptr %out, i64 %i
  store i32 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 61
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; explain -mcpu=haswell -force-vector-width=8 | grep gathers
;   - gathers or scatters
;; has gathers or scatters

;; run -force-vector-width=8
