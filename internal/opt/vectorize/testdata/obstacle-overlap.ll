; The indices have no bound, so no check can show that the store leaves the table alone.
define void @f(ptr %in, ptr %table, ptr %out, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i64, ptr %in, i64 %i
  %x = load i64, ptr %x.at
  %y.at = getelementptr inbounds i32, ptr %table, i64 %x
  %y = load i32, ptr %y.at
  %to = getelementptr inbounds i32, ptr %out, i64 %i
  store i32 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; explain -mcpu=haswell -force-vector-width=4 | grep : scalar|^  [a-z-]
; @f, loop %loop at line 5: scalar
;   a store may overlap another access, at addresses that cannot be checked ahead
;   at:  store i32 %y, ptr %to
;   and: %y = load i32, ptr %y.at
;   try: restrict on %table (noalias in IR; only if no other pointer reaches that memory)
;; has try: restrict
