; minnum needs no flags, and a comparison may stand behind a test for NaNs.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %least = phi float [ 0.5, %entry ], [ %least.next, %loop ]
  %most = phi float [ 0.5, %entry ], [ %most.next, %loop ]
  %c.at = getelementptr inbounds i8, ptr %in, i64 %i
  %c = load i8, ptr %c.at
  %number = sitofp i8 %c to float
  %odd = trunc i8 %c to i1
  %x = select i1 %odd, float %number, float 0x7FF8000000000000
  %least.next = call float @llvm.minnum.f32(float %least, float %x)
  %known = fcmp ord float %x, 0.0
  %greater = fcmp ogt float %x, %most
  %takes = select i1 %known, i1 %greater, i1 false
  %most.next = select i1 %takes, float %x, float %most
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 251
  br i1 %done, label %exit, label %loop
exit:
  store float %least.next, ptr %out
  %second = getelementptr float, ptr %out, i64 1
  store float %most.next, ptr %second
  ret void
}

;; explain -mcpu=haswell | grep ^  -
;   - the place of a minimum or maximum
;   - a reduction by minnum
;; has a reduction by minnum
;; has minimum or maximum

;; run -force-vector-width=8
