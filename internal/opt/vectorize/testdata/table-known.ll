; A small global table is looked up by shuffles, whatever the index.
@digits = constant [10 x i8] c"0123456789"

define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i8, ptr %in, i64 %i
  %x = load i8, ptr %x.at
  %digit = urem i8 %x, 10
  %k = zext i8 %digit to i64
  %y.at = getelementptr inbounds i8, ptr @digits, i64 %k
  %y = load i8, ptr %y.at
  %y.to = getelementptr inbounds i8, ptr %out, i64 %i
  store i8 %y, ptr %y.to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 250
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; asm -mcpu=haswell | quiet
;; has vpshufb

;; asm -mtriple=aarch64-linux-gnu | quiet
;; has tbl

;; run -force-vector-width=16
