; Without noalias the store may change %scale, so the load stays in the loop.
define void @fill(ptr %out, ptr %scale, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %s = load i32, ptr %scale
  %to = getelementptr i32, ptr %out, i64 %i
  store i32 %s, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; ir -passes=hoist | grep phi|load
;   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
;   %s = load i32, ptr %scale, align 4
;; has (?s)phi.*load
