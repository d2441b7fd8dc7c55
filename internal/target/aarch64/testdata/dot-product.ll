; A sum of products of bytes takes one udot for sixteen of them.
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
  %product = mul nuw nsw i32 %wa, %wb
  %total = add i32 %sum, %product
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %total
}

;; asm -mcpu=neoverse-n1 -force-vector-interleave=1 | loop
; .LBB0_8:
;   ldr q1, [x11], #16
;   ldr q2, [x10], #16
;   udot v0.4s, v1.16b, v2.16b
;   cmp x11, x9
;   b.ne .LBB0_8
;; has udot
;; lacks umull
