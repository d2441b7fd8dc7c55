; An average that rounds up is one instruction, and is never widened.
target triple = "armv7-linux-gnueabihf"

define void @f(ptr noalias %out, ptr %x, ptr %y, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %a.at = getelementptr inbounds i8, ptr %x, i32 %i
  %a = load i8, ptr %a.at
  %b.at = getelementptr inbounds i8, ptr %y, i32 %i
  %b = load i8, ptr %b.at
  %wa = zext i8 %a to i16
  %wb = zext i8 %b to i16
  %both = add nuw nsw i16 %wa, %wb
  %up = add nuw nsw i16 %both, 1
  %half = lshr i16 %up, 1
  %mean = trunc i16 %half to i8
  %mean.at = getelementptr inbounds i8, ptr %out, i32 %i
  store i8 %mean, ptr %mean.at
  %next = add nuw nsw i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; asm -mcpu=cortex-a15 -force-vector-interleave=1 | loop
; .LBB0_8:
;   vld1.32 {d16, d17}, [r7]!
;   vld1.32 {d18, d19}, [r6]!
;   vrhadd.u8 q8, q8, q9
;   vst1.32 {d16, d17}, [r5]!
;   cmp r7, r4
;   bne .LBB0_8
;; has vrhadd.u8
;; lacks vaddl
