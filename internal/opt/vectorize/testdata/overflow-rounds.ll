; A checked sum of narrow terms has no test in its vectors, which run for as long as the sum has room.
; This one starts so near to the limit that it overflows after some rounds.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  %start = sub i64 9223372036854775807, 1688849860263936000
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %sum = phi i64 [ %start, %entry ], [ %new, %latch ]
  %place = and i64 %i, 63
  %x.at = getelementptr inbounds i32, ptr %in, i64 %place
  %x = load i32, ptr %x.at
  %large = or i32 %x, -268435456
  %wide = zext i32 %large to i64
  %term = mul i64 %wide, 16383
  %new.pair = call { i64, i1 } @llvm.sadd.with.overflow.i64(i64 %sum, i64 %term)
  %new = extractvalue { i64, i1 } %new.pair, 0
  %new.overflows = extractvalue { i64, i1 } %new.pair, 1
  br i1 %new.overflows, label %overflow, label %latch
latch:
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 30001
  br i1 %done, label %exit, label %loop
overflow:
  store i64 %i, ptr %out
  ret void
exit:
  %result.to = getelementptr inbounds i64, ptr %out, i64 1
  store i64 %new, ptr %result.to
  ret void
}

;; explain -mcpu=haswell -force-vector-width=4 | grep vectorized|checked
; @f, loop %loop at line 7: vectorized 4 x 2
;   - a checked sum, in rounds that it has room for
;; lacks depends on data

;; run -force-vector-width=4
