; A phi of a wide integer is one phi for each half.
define i128 @f(i128 %x, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %n, %entry ], [ %left, %loop ]
  %v = phi i128 [ %x, %entry ], [ %flipped, %loop ]
  %flipped = xor i128 %v, -2
  %left = add i32 %i, -1
  %more = icmp ne i32 %left, 0
  br i1 %more, label %loop, label %done
done:
  ret i128 %flipped
}

;; after legalize -O0 | grep phi
;   v5 = phi i32 v23, v11
;   v25 = phi i64 v20, v36
;   v26 = phi i64 v21, v37
;; lacks i128
