; Where its terms are as wide as a checked sum, the vectors test that they are small, and leave the rest to the scalar
; loop. A checked product is tested by the size of its factors. Here both grow until they overflow.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  %start = load i64, ptr %in
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %sum = phi i64 [ %start, %entry ], [ %new, %latch ]
  %x.at = getelementptr inbounds i64, ptr %in, i64 %i
  %x = load i64, ptr %x.at
  %growth = lshr i64 %i, 2
  %shift = sub i64 63, %growth
  %factor = ashr i64 %x, %shift
  %square.pair = call { i64, i1 } @llvm.smul.with.overflow.i64(i64 %factor, i64 %factor)
  %square = extractvalue { i64, i1 } %square.pair, 0
  %square.overflows = extractvalue { i64, i1 } %square.pair, 1
  br i1 %square.overflows, label %overflow, label %fits
fits:
  %chosen = trunc i64 %x to i1
  br i1 %chosen, label %take, label %latch
take:
  %less.pair = call { i64, i1 } @llvm.ssub.with.overflow.i64(i64 %sum, i64 %square)
  %less = extractvalue { i64, i1 } %less.pair, 0
  %less.overflows = extractvalue { i64, i1 } %less.pair, 1
  br i1 %less.overflows, label %overflow, label %latch
latch:
  %new = phi i64 [ %sum, %fits ], [ %less, %take ]
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 250
  br i1 %done, label %exit, label %loop
overflow:
  store i64 %i, ptr %out
  ret void
exit:
  %result.to = getelementptr inbounds i64, ptr %out, i64 1
  store i64 %new, ptr %result.to
  ret void
}

;; explain -mcpu=haswell -force-vector-width=4 | grep vectorized|overflow|sum
; @f, loop %loop at line 7: vectorized 4 x 1
;   - a test that a product's factors are small, in place of one for overflow
;   - a test that a sum's terms are small, in place of one for overflow
;   - a sum
;; lacks scan

;; run -in=2048 -force-vector-width=4
