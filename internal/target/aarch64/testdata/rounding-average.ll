; An average that rounds up is one instruction, and is never widened.
target triple = "aarch64-linux-gnu"

define void @f(ptr noalias %out, ptr %x, ptr %y, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %a.at = getelementptr inbounds i8, ptr %x, i64 %i
  %a = load i8, ptr %a.at
  %b.at = getelementptr inbounds i8, ptr %y, i64 %i
  %b = load i8, ptr %b.at
  %wa = zext i8 %a to i16
  %wb = zext i8 %b to i16
  %both = add nuw nsw i16 %wa, %wb
  %up = add nuw nsw i16 %both, 1
  %half = lshr i16 %up, 1
  %mean = trunc i16 %half to i8
  %mean.at = getelementptr inbounds i8, ptr %out, i64 %i
  store i8 %mean, ptr %mean.at
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; asm -mcpu=neoverse-n1 -force-vector-interleave=1 | loop
; .LBB0_8:
;   ldr q0, [x12], #16
;   ldr q1, [x11], #16
;   urhadd v0.16b, v0.16b, v1.16b
;   str q0, [x10], #16
;   cmp x12, x9
;   b.ne .LBB0_8
;; has urhadd
;; lacks uaddl
