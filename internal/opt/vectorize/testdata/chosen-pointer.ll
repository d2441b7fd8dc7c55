; A load through a chosen pointer is two loads and a blend.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  %fresh = getelementptr inbounds i8, ptr %in, i64 268
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %c.at = getelementptr inbounds i32, ptr %in, i64 %i
  %c = load i32, ptr %c.at
  %take = icmp sgt i32 %c, 0
  %from = select i1 %take, ptr %fresh, ptr %out
  %x.at = getelementptr inbounds i32, ptr %from, i64 %i
  %x = load i32, ptr %x.at
  %x.to = getelementptr inbounds i32, ptr %out, i64 %i
  store i32 %x, ptr %x.to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 61
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; asm -mcpu=znver4 | quiet
;; has %k
;; lacks gather

;; run -in=512 -force-vector-width=8
