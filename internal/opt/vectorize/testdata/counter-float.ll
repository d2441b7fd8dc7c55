; With reassoc, a float that steps is computed from the number of the iteration.
define void @f(ptr noalias %in, ptr noalias %out, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = phi float [ 1.0, %entry ], [ %x.next, %loop ]
  %to = getelementptr inbounds float, ptr %out, i64 %i
  store float %x, ptr %to
  %x.next = fadd reassoc float %x, 0.5
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; ir -mcpu=haswell -force-vector-width=8 | quiet
;; has sitofp <8 x i32>
