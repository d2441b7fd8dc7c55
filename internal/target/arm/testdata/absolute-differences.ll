; Absolute differences are taken in bytes, and pairwise additions widen them into the sum.
target triple = "armv7-linux-gnueabihf"

define i32 @f(ptr %x, ptr %y, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %sum = phi i32 [0, %entry], [%total, %loop]
  %a.at = getelementptr inbounds i8, ptr %x, i32 %i
  %a = load i8, ptr %a.at
  %b.at = getelementptr inbounds i8, ptr %y, i32 %i
  %b = load i8, ptr %b.at
  %wa = zext i8 %a to i32
  %wb = zext i8 %b to i32
  %difference = sub nsw i32 %wa, %wb
  %distance = call i32 @llvm.abs.i32(i32 %difference, i1 true)
  %total = add i32 %sum, %distance
  %next = add nuw nsw i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %total
}

;; asm -mcpu=cortex-a15 -force-vector-interleave=1 | loop
; .LBB0_8:
;   vld1.32 {d18, d19}, [r5]!
;   vld1.32 {d20, d21}, [r4]!
;   vabd.u8 q9, q9, q10
;   vpaddl.u8 q9, q9
;   vpadal.u16 q8, q9
;   cmp r5, lr
;   bne .LBB0_8
;; has vabd.u8
;; has vpadal
