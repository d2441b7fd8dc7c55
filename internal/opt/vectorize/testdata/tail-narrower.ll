; An update in place cannot be repeated, and SSE2 has no masks. Narrower vectors take most of what is left.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  %byte = load i8, ptr %in
  %low = and i8 %byte, 31
  %some = zext i8 %low to i64
  %n = add i64 %some, 29
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i8, ptr %out, i64 %i
  %x = load i8, ptr %x.at
  %y = add i8 %x, 1
  store i8 %y, ptr %x.at
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; explain | grep tail
;   - a tail of narrower vectors
;; has narrower vectors

;; run
