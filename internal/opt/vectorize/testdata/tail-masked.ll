; With mask registers, one masked vector takes the last iterations.
define void @f(ptr %in, ptr %out) {
entry:
  %byte = load i8, ptr %in
  %low = and i8 %byte, 31
  %some = zext i8 %low to i64
  %n = add i64 %some, 29
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %in, i64 %i
  %x = load i32, ptr %x.at
  %y = add i32 %x, 1
  %to = getelementptr inbounds i32, ptr %out, i64 %i
  store i32 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; explain -mcpu=skylake-avx512 | grep tail
;   - a masked tail
;; has a masked tail

;; run
