; Without udot, pairwise additions widen the absolute differences on their way into the sum.
target triple = "aarch64-linux-gnu"

define i32 @f(ptr %x, ptr %y, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %sum = phi i32 [0, %entry], [%total, %loop]
  %a.at = getelementptr inbounds i8, ptr %x, i64 %i
  %a = load i8, ptr %a.at
  %b.at = getelementptr inbounds i8, ptr %y, i64 %i
  %b = load i8, ptr %b.at
  %wa = zext i8 %a to i32
  %wb = zext i8 %b to i32
  %difference = sub nsw i32 %wa, %wb
  %distance = call i32 @llvm.abs.i32(i32 %difference, i1 true)
  %total = add i32 %sum, %distance
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %total
}

;; asm -mcpu=cortex-a72 -force-vector-interleave=1 | loop
; .LBB0_8:
;   ldr q1, [x11], #16
;   ldr q2, [x10], #16
;   uabd v1.16b, v1.16b, v2.16b
;   uaddlp v1.8h, v1.16b
;   uadalp v0.4s, v1.8h
;   cmp x11, x9
;   b.ne .LBB0_8
;; has uabd
;; has uadalp
;; lacks ushll
