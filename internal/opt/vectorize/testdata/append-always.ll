; An append that always stores leaves its last element after those that it keeps.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %s = phi i64 [ 0, %entry ], [ %s.next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %in, i64 %i
  %x = load i32, ptr %x.at
  %x.to = getelementptr inbounds i32, ptr %out, i64 %s
  store i32 %x, ptr %x.to
  %keep = icmp sgt i32 %x, 0
  %step = zext i1 %keep to i64
  %s.next = add nuw nsw i64 %s, %step
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 61
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; asm -mcpu=znver4 | quiet
;; has vpcompressd
;; lacks scatter

;; run -force-vector-width=8
