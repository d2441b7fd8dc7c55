; Each lane runs a polynomial hash by itself, and powers of the factor join them.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %h = phi i32 [ 7, %entry ], [ %h.next, %loop ]
  %c.at = getelementptr inbounds i8, ptr %in, i64 %i
  %c = load i8, ptr %c.at
  %x = zext i8 %c to i32
  %scaled = mul i32 %h, 31
  %h.next = add i32 %scaled, %x
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 251
  br i1 %done, label %exit, label %loop
exit:
  store i32 %h.next, ptr %out
  ret void
}

;; explain -mcpu=haswell | grep linear
;   - a linear recurrence, in each lane by itself
;; has in each lane by itself

;; run -force-vector-width=8

;; run -force-vector-width=32
