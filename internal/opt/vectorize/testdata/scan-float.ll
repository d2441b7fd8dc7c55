; With reassoc, a running sum of floats is a scan.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %s = phi float [ 0.0, %entry ], [ %s.next, %loop ]
  %c.at = getelementptr inbounds i8, ptr %in, i64 %i
  %c = load i8, ptr %c.at
  %x = uitofp i8 %c to float
  %s.next = fadd reassoc float %s, %x
  %s.next.to = getelementptr inbounds float, ptr %out, i64 %i
  store float %s.next, ptr %s.next.to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 61
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; explain -mcpu=haswell -force-vector-width=8 | grep scan
;   - a scan by fadd
;; has a scan by fadd

;; run -force-vector-width=8
