; A step that is known only at run time gets a version for one element.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  %step = call i64 asm "", "=r,0"(i64 1)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %k = mul nsw i64 %i, %step
  %x.at = getelementptr inbounds i32, ptr %in, i64 %k
  %x = load i32, ptr %x.at
  %x.to = getelementptr inbounds i32, ptr %out, i64 %i
  store i32 %x, ptr %x.to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 61
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; explain -mcpu=haswell | grep step
;   - a check that a step is one element
;; has a check that a step is one element

;; run -in=1024 -force-vector-width=8
