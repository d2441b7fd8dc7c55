; Each lane runs the inner loop until its own value ends it.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %after ]
  %c.at = getelementptr inbounds i8, ptr %in, i64 %i
  %c = load i8, ptr %c.at
  %start = zext i8 %c to i32
  br label %inner
inner:
  %v = phi i32 [ %start, %loop ], [ %v.next, %inner ]
  %n = phi i32 [ 0, %loop ], [ %n.next, %inner ]
  %odd = trunc i32 %v to i1
  %thrice = mul i32 %v, 3
  %up = add i32 %thrice, 1
  %half = lshr i32 %v, 1
  %v.next = select i1 %odd, i32 %up, i32 %half
  %n.next = add i32 %n, 1
  %again = icmp ugt i32 %v.next, 1
  br i1 %again, label %inner, label %after
after:
  %n.next.to = getelementptr inbounds i32, ptr %out, i64 %i
  store i32 %n.next, ptr %n.next.to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 61
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; explain -mcpu=haswell | grep by lane
;   - an inner loop whose count differs by lane, under a mask
;; has count differs by lane

;; run -force-vector-width=8
