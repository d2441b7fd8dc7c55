; Three fields of a record are one load and shuffles, which is Arm's ld3.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %pixel = getelementptr inbounds [3 x i8], ptr %in, i64 %i
  %r = load i8, ptr %pixel
  %g.at = getelementptr inbounds i8, ptr %pixel, i64 1
  %g = load i8, ptr %g.at
  %b.at = getelementptr inbounds i8, ptr %pixel, i64 2
  %b = load i8, ptr %b.at
  %rg = xor i8 %r, %g
  %mix = add i8 %rg, %b
  %to = getelementptr inbounds i8, ptr %out, i64 %i
  store i8 %mix, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 85
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; asm -mtriple=aarch64-linux-gnu | quiet
;; has ld3
;; run -in=255
