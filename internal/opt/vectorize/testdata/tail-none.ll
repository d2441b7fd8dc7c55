; The count is a multiple of the lanes, so no scalar loop is left.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %in, i64 %i
  %x = load i32, ptr %x.at
  %y = add i32 %x, 1
  %to = getelementptr inbounds i32, ptr %out, i64 %i
  store i32 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 64
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; ir -mcpu=haswell -force-vector-width=8 | quiet
;; has store <8 x i32>
;; lacks store i32
;; run
