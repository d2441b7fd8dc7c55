; Both checks of an index come before both gathers, so no lane loads what a later check would forbid.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  %other = getelementptr inbounds i8, ptr %out, i64 8
  %result = alloca i32
  store i32 0, ptr %result
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %two ]
  %sum = phi i32 [ 0, %entry ], [ %sum.next, %two ]
  %k.at = getelementptr inbounds i8, ptr %in, i64 %i
  %k = load i8, ptr %k.at
  %wide = zext i8 %k to i64
  %first = icmp ult i64 %wide, 255
  br i1 %first, label %one, label %exit
one:
  %x.at = getelementptr inbounds i32, ptr %out, i64 %wide
  %x = load i32, ptr %x.at
  %second = icmp ult i64 %wide, 254
  br i1 %second, label %two, label %exit
two:
  %y.at = getelementptr inbounds i32, ptr %other, i64 %wide
  %y = load i32, ptr %y.at
  %both = xor i32 %x, %y
  %sum.next = add i32 %sum, %both
  store i32 %sum.next, ptr %result
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 250
  br i1 %done, label %exit, label %loop
exit:
  %total = load i32, ptr %result
  store i32 %total, ptr %out
  ret void
}

;; explain -mcpu=haswell -force-vector-width=8 | grep ^@
; @f, loop %loop at line 8: vectorized 8 x 1
;; has vectorized

;; run -out=1024 -force-vector-width=8
