; A key of three bytes repeats through a shuffle, with no division in vectors.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %k = urem i64 %i, 3
  %key.at = getelementptr inbounds i8, ptr %in, i64 %k
  %key = load i8, ptr %key.at
  %x.at = getelementptr inbounds i8, ptr %out, i64 %i
  %x = load i8, ptr %x.at
  %y = xor i8 %x, %key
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

;; run -in=3 -force-vector-width=16
