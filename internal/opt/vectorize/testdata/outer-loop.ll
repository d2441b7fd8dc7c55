; Sums down the columns of a matrix. Each lane is one column, so the sums keep their order and need no reassoc.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  br label %inner
inner:
  %k = phi i64 [ 0, %loop ], [ %k.next, %inner ]
  %s = phi float [ 0.0, %loop ], [ %s.next, %inner ]
  %row = getelementptr inbounds [16 x i8], ptr %in, i64 %k
  %x.at = getelementptr inbounds i8, ptr %row, i64 %i
  %x = load i8, ptr %x.at
  %y = uitofp i8 %x to float
  %third = fdiv float %y, 3.0
  %s.next = fadd float %s, %third
  %k.next = add nuw nsw i64 %k, 1
  %last = icmp eq i64 %k.next, 20
  br i1 %last, label %latch, label %inner
latch:
  %to = getelementptr inbounds float, ptr %out, i64 %i
  store float %s.next, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 16
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; explain -mcpu=haswell -force-vector-width=8 | grep - each lane
;   - each lane runs the inner loop, in its own order
;; has runs the inner loop

;; run -in=320
