; One store interleaves two arrays.
target triple = "aarch64-linux-gnu"

define void @f(ptr noalias %out, ptr %x, ptr %y, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %left.at = getelementptr inbounds i16, ptr %x, i64 %i
  %left = load i16, ptr %left.at
  %right.at = getelementptr inbounds i16, ptr %y, i64 %i
  %right = load i16, ptr %right.at
  %first = getelementptr inbounds [2 x i16], ptr %out, i64 %i
  %second = getelementptr inbounds i8, ptr %first, i64 2
  store i16 %left, ptr %first
  store i16 %right, ptr %second
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; asm -mcpu=neoverse-n1 -force-vector-interleave=1 | loop
; .LBB0_8:
;   ldr q0, [x12]
;   ldr q1, [x11]
;   st2 {v0.8h, v1.8h}, [x10], #32
;   add x11, x11, #16
;   add x12, x12, #16
;   cmp x12, x9
;   b.ne .LBB0_8
;; has st2
;; lacks zip
