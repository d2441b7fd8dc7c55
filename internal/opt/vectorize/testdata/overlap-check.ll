; The output lies just behind the input, so the check fails and the scalar loop runs.
define void @f(ptr %in, ptr %out) {
entry:
  %byte = load i8, ptr %in
  %low = and i8 %byte, 3
  %skip = zext i8 %low to i64
  %near = getelementptr inbounds i32, ptr %out, i64 %skip
  %behind = getelementptr inbounds i32, ptr %near, i64 1
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %out, i64 %i
  %x = load i32, ptr %x.at
  %y = add i32 %x, 1
  %to = getelementptr inbounds i32, ptr %behind, i64 %i
  store i32 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 56
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; explain -mcpu=haswell -force-vector-width=8 | grep overlap$
;   - a check at run time that its arrays do not overlap
;; has do not overlap

;; run -force-vector-width=8
