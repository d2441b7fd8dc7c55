; A table of 256 bytes takes two shuffles where the CPU has them. Nothing says how large it is, so it must lie in one page,
; and in printed IR it is not read whole.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i8, ptr %out, i64 %i
  %x = load i8, ptr %x.at
  %k = zext i8 %x to i64
  %y.at = getelementptr inbounds i8, ptr %in, i64 %k
  %y = load i8, ptr %y.at
  %y.to = getelementptr inbounds i8, ptr %out, i64 %i
  store i8 %y, ptr %y.to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 250
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; asm -mcpu=znver4 | quiet
;; has vperm[it]2b

;; ir -mcpu=znver4 | quiet
;; lacks load <256 x i8>

;; run -force-vector-width=32
