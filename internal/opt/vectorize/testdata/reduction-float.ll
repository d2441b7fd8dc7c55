; With reassoc, each lane keeps a partial sum. The terms here are exact, so any order gives one result.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %s = phi float [ 0.0, %entry ], [ %s.next, %loop ]
  %x.at = getelementptr inbounds i8, ptr %in, i64 %i
  %x = load i8, ptr %x.at
  %y = uitofp i8 %x to float
  %s.next = fadd reassoc float %s, %y
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 61
  br i1 %done, label %exit, label %loop
exit:
  store float %s.next, ptr %out
  ret void
}

;; ir -mcpu=haswell -force-vector-width=8 | quiet
;; has vector.reduce.fadd
;; run -force-vector-width=8
