; The next row would wait for a masked store at the end of this one, so a row that is updated in place ends without one.
define void @f(ptr noalias %m, i64 %rows, i64 %n) {
entry:
  br label %row
row:
  %i = phi i64 [ 0, %entry ], [ %i1, %next ]
  %start = mul nsw i64 %i, %n
  %line = getelementptr inbounds float, ptr %m, i64 %start
  br label %loop
loop:
  %j = phi i64 [ 0, %row ], [ %j1, %loop ]
  %at = getelementptr inbounds float, ptr %line, i64 %j
  %x = load float, ptr %at
  %y = fmul float %x, 3.0
  store float %y, ptr %at
  %j1 = add nuw nsw i64 %j, 1
  %more = icmp ne i64 %j1, %n
  br i1 %more, label %loop, label %next
next:
  %i1 = add nuw nsw i64 %i, 1
  %again = icmp ne i64 %i1, %rows
  br i1 %again, label %row, label %exit
exit:
  ret void
}

;; ir -mcpu=znver5 -passes=loop-vectorize | quiet
;; has store <16 x float>
;; lacks masked.store
