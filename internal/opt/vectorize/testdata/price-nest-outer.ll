; Both loops of this moving sum could be vectorized. The inner one would combine its lanes after every eight terms, so
; the outer one has the better price.
define void @f(ptr noalias %in, ptr noalias %out, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %first = mul nuw nsw i64 %i, 1
  %window = getelementptr inbounds float, ptr %in, i64 %first
  br label %inner
inner:
  %k = phi i64 [ 0, %loop ], [ %k.next, %inner ]
  %s = phi float [ 0.0, %loop ], [ %s.next, %inner ]
  %x.at = getelementptr inbounds float, ptr %window, i64 %k
  %x = load float, ptr %x.at
  %s.next = fadd fast float %s, %x
  %k.next = add nuw nsw i64 %k, 1
  %last = icmp eq i64 %k.next, 8
  br i1 %last, label %latch, label %inner
latch:
  %to = getelementptr inbounds float, ptr %out, i64 %i
  store float %s.next, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; explain -mcpu=haswell -force-vector-interleave=4 | grep - each lane|every lane
;   - each lane runs the inner loop, in its own order
;   it runs in every lane of the loop around it
;; has runs in every lane
