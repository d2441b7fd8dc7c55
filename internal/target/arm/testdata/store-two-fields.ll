; One store interleaves two arrays.
target triple = "armv7-linux-gnueabihf"

define void @f(ptr noalias %out, ptr %x, ptr %y, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %left.at = getelementptr inbounds i16, ptr %x, i32 %i
  %left = load i16, ptr %left.at
  %right.at = getelementptr inbounds i16, ptr %y, i32 %i
  %right = load i16, ptr %right.at
  %first = getelementptr inbounds [2 x i16], ptr %out, i32 %i
  %second = getelementptr inbounds i8, ptr %first, i32 2
  store i16 %left, ptr %first
  store i16 %right, ptr %second
  %next = add nuw nsw i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; asm -mcpu=cortex-a15 -force-vector-interleave=1 | loop
; .LBB0_8:
;   vld1.32 {d16, d17}, [r7]
;   vld1.32 {d18, d19}, [r6]
;   vst2.16 {d16, d17, d18, d19}, [r5]!
;   add r6, r6, #16
;   add r7, r7, #16
;   cmp r7, r4
;   bne .LBB0_8
;; has vst2
;; lacks vzip
