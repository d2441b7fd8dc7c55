; A truncated counter steps in lanes of its own width.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = trunc i64 %i to i16
  %to = getelementptr inbounds i16, ptr %out, i64 %i
  store i16 %x, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 61
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; ir -mcpu=haswell -force-vector-width=8 | quiet
;; has add <8 x i16>|store <8 x i16>
;; lacks <8 x i64>
;; run -force-vector-width=8
