; Each copy has a bounds check. The loop as it was written stops at the one that fails, after the first copy's store.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  %byte = load i8, ptr %in
  %odd = or i8 %byte, 129
  %length = zext i8 %odd to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %second ]
  %fits = icmp ult i64 %i, %length
  br i1 %fits, label %first, label %exit
first:
  %a.at = getelementptr inbounds i8, ptr %in, i64 %i
  %a = load i8, ptr %a.at
  %p.at = getelementptr inbounds i8, ptr %out, i64 %i
  store i8 %a, ptr %p.at
  %i1 = add nuw nsw i64 %i, 1
  %fits1 = icmp ult i64 %i1, %length
  br i1 %fits1, label %second, label %exit
second:
  %b.at = getelementptr inbounds i8, ptr %in, i64 %i1
  %b = load i8, ptr %b.at
  %q.at = getelementptr inbounds i8, ptr %out, i64 %i1
  store i8 %b, ptr %q.at
  %next = add nuw nsw i64 %i, 2
  %more = icmp slt i64 %next, 1000
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

;; explain -mcpu=haswell | grep loop|rerolled
; @f, loop %loop at line 8: vectorized 32 x 4
;   23.9 times as fast as the scalar loop, by its price
;   - rerolled from 2 copies of its body, so an element is one copy
;; has rerolled from 2

;; run
