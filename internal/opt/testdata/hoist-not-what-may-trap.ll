; The division and the load run only under a condition. Ahead of the loop either might trap.
define void @guarded(ptr noalias %out, ptr %p, i32 %d, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %join ]
  %late = icmp ugt i64 %i, 100
  br i1 %late, label %then, label %join
then:
  %x = load i32, ptr %p
  %q = udiv i32 1000, %d
  %y = add i32 %x, %q
  %to = getelementptr i32, ptr %out, i64 %i
  store i32 %y, ptr %to
  br label %join
join:
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; ir -passes=hoist | grep phi|load|div
;   %i = phi i64 [ 0, %entry ], [ %next, %join ]
;   %x = load i32, ptr %p, align 4
;   %q = udiv i32 1000, %d
;; has (?s)phi.*load.*udiv
