; One load takes the three fields of sixteen pixels apart.
target triple = "aarch64-linux-gnu"

define void @f(ptr noalias %out, ptr %rgb, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %r.at = getelementptr inbounds [3 x i8], ptr %rgb, i64 %i
  %g.at = getelementptr inbounds i8, ptr %r.at, i64 1
  %b.at = getelementptr inbounds i8, ptr %r.at, i64 2
  %r = load i8, ptr %r.at
  %g = load i8, ptr %g.at
  %b = load i8, ptr %b.at
  %rg = xor i8 %r, %g
  %all = xor i8 %rg, %b
  %all.at = getelementptr inbounds i8, ptr %out, i64 %i
  store i8 %all, ptr %all.at
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; asm -mcpu=neoverse-n1 -force-vector-interleave=1 | loop
; .LBB0_8:
;   ld3 {v0.16b, v1.16b, v2.16b}, [x11], #48
;   eor v0.16b, v0.16b, v1.16b
;   eor v0.16b, v0.16b, v2.16b
;   str q0, [x10], #16
;   cmp x11, x9
;   b.ne .LBB0_8
;; has ld3
;; lacks tbl
