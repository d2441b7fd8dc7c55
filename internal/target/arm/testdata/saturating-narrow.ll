; A clamp to the range of a short, and the truncation after it, are one instruction.
target triple = "armv7-linux-gnueabihf"

define void @f(ptr noalias %out, ptr %x, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %a.at = getelementptr inbounds i32, ptr %x, i32 %i
  %a = load i32, ptr %a.at
  %low = call i32 @llvm.smax.i32(i32 %a, i32 -32768)
  %high = call i32 @llvm.smin.i32(i32 %low, i32 32767)
  %short = trunc i32 %high to i16
  %short.at = getelementptr inbounds i16, ptr %out, i32 %i
  store i16 %short, ptr %short.at
  %next = add nuw nsw i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; asm -mcpu=cortex-a15 -force-vector-interleave=1 | loop
; .LBB0_8:
;   add r6, r4, #16
;   vld1.32 {d16, d17}, [r4]
;   vld1.32 {d18, d19}, [r6]
;   vqmovn.s32 d16, q8
;   vqmovn.s32 d17, q9
;   vst1.32 {d16, d17}, [r5]!
;   add r4, r4, #32
;   cmp r4, lr
;   bne .LBB0_8
;; has vqmovn.s32
;; lacks vmax
