; Bytes have no masked store before AVX-512, so each lane takes several instructions. A branch skips them all where no
; lane stores, which keeps a rare condition as cheap as it is in the scalar loop. With one, there is no branch.
define void @f(ptr %text, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %at = getelementptr inbounds i8, ptr %text, i64 %i
  %c = load i8, ptr %at
  %is = icmp eq i8 %c, 13
  br i1 %is, label %replace, label %latch
replace:
  store i8 32, ptr %at
  br label %latch
latch:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

;; ir -mcpu=haswell -passes=loop-vectorize | quiet
;; has reduce.or
;; has masked.store
;; ir -mcpu=znver4 -passes=loop-vectorize | quiet
;; has masked.store
;; lacks reduce.or
