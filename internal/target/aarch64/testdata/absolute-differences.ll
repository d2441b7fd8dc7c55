; A sum of absolute differences stays in bytes until udot adds them up.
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

;; asm -mcpu=neoverse-n1 -force-vector-interleave=1 | loop
; .LBB0_8:
;   ldr q2, [x11], #16
;   ldr q3, [x10], #16
;   uabd v2.16b, v2.16b, v3.16b
;   udot v0.4s, v2.16b, v1.16b
;   cmp x11, x9
;   b.ne .LBB0_8
;; has uabd
;; has udot
