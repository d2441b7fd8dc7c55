; Interleaved loads take the three fields of the pixels apart.
target triple = "armv7-linux-gnueabihf"

define void @f(ptr noalias %out, ptr %rgb, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %r.at = getelementptr inbounds [3 x i8], ptr %rgb, i32 %i
  %g.at = getelementptr inbounds i8, ptr %r.at, i32 1
  %b.at = getelementptr inbounds i8, ptr %r.at, i32 2
  %r = load i8, ptr %r.at
  %g = load i8, ptr %g.at
  %b = load i8, ptr %b.at
  %rg = xor i8 %r, %g
  %all = xor i8 %rg, %b
  %all.at = getelementptr inbounds i8, ptr %out, i32 %i
  store i8 %all, ptr %all.at
  %next = add nuw nsw i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; asm -mcpu=cortex-a15 -force-vector-interleave=1 | loop
; .LBB0_8:
;   mov r12, r5
;   vld3.8 {d16, d18, d20}, [r12]!
;   vld3.8 {d17, d19, d21}, [r12]
;   veor q8, q8, q9
;   veor q8, q8, q10
;   vst1.32 {d16, d17}, [r4]!
;   add r5, r5, #48
;   cmp r5, lr
;   bne .LBB0_8
;; has vld3
;; lacks vtbl
