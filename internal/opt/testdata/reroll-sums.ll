; Only the total of the three sums is used, so they become one.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %s0 = phi i32 [ 0, %entry ], [ %n0, %loop ]
  %s1 = phi i32 [ 1, %entry ], [ %n1, %loop ]
  %s2 = phi i32 [ 2, %entry ], [ %n2, %loop ]
  %i0 = add nuw nsw i64 %i, 0
  %x0.at = getelementptr inbounds i32, ptr %in, i64 %i0
  %x0 = load i32, ptr %x0.at
  %n0 = add i32 %s0, %x0
  %i1 = add nuw nsw i64 %i, 1
  %x1.at = getelementptr inbounds i32, ptr %in, i64 %i1
  %x1 = load i32, ptr %x1.at
  %n1 = add i32 %s1, %x1
  %i2 = add nuw nsw i64 %i, 2
  %x2.at = getelementptr inbounds i32, ptr %in, i64 %i2
  %x2 = load i32, ptr %x2.at
  %n2 = add i32 %s2, %x2
  %next = add nuw nsw i64 %i, 3
  %done = icmp eq i64 %next, 600
  br i1 %done, label %exit, label %loop
exit:
  %part = add i32 %n0, %n1
  %total = add i32 %part, %n2
  store i32 %total, ptr %out
  ret void
}

;; explain -mcpu=haswell | grep loop|rerolled
; @f, loop %loop at line 5: vectorized 8 x 4
;   8.8 times as fast as the scalar loop, by its price
;   - rerolled from 3 copies of its body, so an element is one copy
;; has rerolled from 3

;; run -in=2400 -out=4
