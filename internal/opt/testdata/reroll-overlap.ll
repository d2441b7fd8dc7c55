; Both copies load before either stores. The arrays may lie one element apart, which a check must find.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  %byte = load i8, ptr %in
  %odd = or i8 %byte, 1
  %one = and i8 %odd, 1
  %hidden = call i8 asm "", "=r,0"(i8 %one)
  %to = getelementptr i32, ptr %out, i8 %hidden
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %i1 = add nuw nsw i64 %i, 1
  %a.at = getelementptr inbounds i32, ptr %out, i64 %i
  %a = load i32, ptr %a.at
  %b.at = getelementptr inbounds i32, ptr %out, i64 %i1
  %b = load i32, ptr %b.at
  %p.at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %a, ptr %p.at
  %q.at = getelementptr inbounds i32, ptr %to, i64 %i1
  store i32 %b, ptr %q.at
  %next = add nuw nsw i64 %i, 2
  %done = icmp eq i64 %next, 200
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; explain -mcpu=haswell | grep loop|rerolled
; @f, loop %loop at line 10: vectorized 8 x 4
;   6.7 times as fast as the scalar loop, by its price
;   - rerolled from 2 copies of its body, so an element is one copy
;; has rerolled from 2

;; run -out=804
