; An unsigned sum has room in one direction. A term that the source does not check must be small all the same.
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
  %unchecked = lshr i64 %x, %shift
  %term = lshr i64 %x, 12
  %more = add i64 %sum, %unchecked
  %new.pair = call { i64, i1 } @llvm.uadd.with.overflow.i64(i64 %more, i64 %term)
  %new = extractvalue { i64, i1 } %new.pair, 0
  %new.overflows = extractvalue { i64, i1 } %new.pair, 1
  br i1 %new.overflows, label %overflow, label %latch
latch:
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
; @f, loop %loop at line 6: vectorized 4 x 2
;   - a test that a sum's terms are small, in place of one for overflow
;   - a sum
;; lacks scan

;; run -in=2048 -force-vector-width=4
