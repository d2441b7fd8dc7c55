; An address that takes a multiplication in each iteration becomes a pointer that steps.
define void @column(ptr %x, i64 %stride, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %index = mul nsw i64 %i, %stride
  %to = getelementptr inbounds i32, ptr %x, i64 %index
  store i32 0, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
;; ir -passes=reduce-strength
;; has phi ptr
