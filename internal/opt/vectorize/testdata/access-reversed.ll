; A load that runs down is a plain load and a reversal.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %back = sub nsw i64 60, %i
  %x.at = getelementptr inbounds i32, ptr %in, i64 %back
  %x = load i32, ptr %x.at
  %to = getelementptr inbounds i32, ptr %out, i64 %i
  store i32 %x, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 61
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; ir -mcpu=haswell -force-vector-width=8 | quiet
;; has load <8 x i32>
;; lacks gather
;; run -force-vector-width=8
