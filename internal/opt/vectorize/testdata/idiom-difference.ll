; The absolute difference of bytes needs no wider lanes.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i8, ptr %in, i64 %i
  %x = load i8, ptr %x.at
  %y.at = getelementptr inbounds i8, ptr %out, i64 %i
  %y = load i8, ptr %y.at
  %a = zext i8 %x to i32
  %b = zext i8 %y to i32
  %change = sub nsw i32 %a, %b
  %size = call i32 @llvm.abs.i32(i32 %change, i1 true)
  %z = trunc i32 %size to i8
  store i8 %z, ptr %y.at
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 250
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; asm -mtriple=aarch64-linux-gnu | quiet
;; has uabd v\d+.16b
;; run
