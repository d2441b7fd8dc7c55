; The bits of a bitmap are loaded as a mask.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %byte = lshr i64 %i, 3
  %word.at = getelementptr inbounds i8, ptr %in, i64 %byte
  %word = load i8, ptr %word.at
  %low = trunc i64 %i to i8
  %number = and i8 %low, 7
  %bit = shl i8 1, %number
  %own = and i8 %word, %bit
  %set = icmp ne i8 %own, 0
  %x = select i1 %set, i32 7, i32 3
  %x.to = getelementptr inbounds i32, ptr %out, i64 %i
  store i32 %x, ptr %x.to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 61
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; asm -mcpu=znver4 | quiet
;; has kmov
;; lacks vpsllv|vptest

;; run -in=8 -force-vector-width=16

;; run -in=8 -force-vector-width=4
