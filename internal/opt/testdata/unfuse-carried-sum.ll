; Each iteration waits for the sum. Haswell's addition is quicker than its multiply-add, and Skylake's is not.
define void @f(ptr noalias %in, ptr noalias %out, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %s = phi float [ 0.0, %entry ], [ %s.next, %loop ]
  %x.at = getelementptr inbounds float, ptr %in, i64 %i
  %x = load float, ptr %x.at
  %y.at = getelementptr inbounds float, ptr %out, i64 %i
  %y = load float, ptr %y.at
  %s.next = call float @llvm.fmuladd.f32(float %x, float %y, float %s)
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  store float %s.next, ptr %out
  ret void
}

;; ir -passes=unfuse-sums -mcpu=haswell | grep fmul|fadd
;   %s.next = fmul float %x, %y
;   %s.next.1 = fadd float %s, %s.next
;; lacks fmuladd

;; ir -passes=unfuse-sums -mcpu=skylake | grep fmul|fadd
;   %s.next = call float @llvm.fmuladd.f32(float %x, float %y, float %s)
;; has fmuladd
