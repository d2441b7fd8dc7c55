; A clamp to the range of a short, and the truncation after it, are one instruction for each half.
target triple = "aarch64-linux-gnu"

define void @f(ptr noalias %out, ptr %x, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %a.at = getelementptr inbounds i32, ptr %x, i64 %i
  %a = load i32, ptr %a.at
  %low = call i32 @llvm.smax.i32(i32 %a, i32 -32768)
  %high = call i32 @llvm.smin.i32(i32 %low, i32 32767)
  %short = trunc i32 %high to i16
  %short.at = getelementptr inbounds i16, ptr %out, i64 %i
  store i16 %short, ptr %short.at
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; asm -mcpu=neoverse-n1 -force-vector-interleave=1 | loop
; .LBB0_8:
;   ldp q0, q1, [x10], #32
;   sqxtn v0.4h, v0.4s
;   sqxtn2 v0.8h, v1.4s
;   str q0, [x11], #16
;   cmp x10, x9
;   b.ne .LBB0_8
;; has sqxtn\s
;; has sqxtn2
;; lacks smax
