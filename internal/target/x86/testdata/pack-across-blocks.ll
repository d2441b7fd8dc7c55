; Packs work within 16 bytes. However many there are, one shuffle at the end restores the order.
define void @f(ptr noalias %out, ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %pa = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %pa
  %low = call i32 @llvm.smax.i32(i32 %x, i32 0)
  %both = call i32 @llvm.smin.i32(i32 %low, i32 255)
  %r = trunc i32 %both to i8
  %to = getelementptr inbounds i8, ptr %out, i64 %i
  store i8 %r, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 1024
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; asm -mcpu=haswell -force-vector-width=32 -force-vector-interleave=1 | loop
; .LBB0_5:
;   vmovups (%rsi,%rax,4), %ymm1
;   vmovups 64(%rsi,%rax,4), %ymm2
;   vpackssdw 32(%rsi,%rax,4), %ymm1, %ymm1
;   vpackssdw 96(%rsi,%rax,4), %ymm2, %ymm2
;   vpackuswb %ymm2, %ymm1, %ymm1
;   vpermd %ymm1, %ymm0, %ymm1
;   vmovups %ymm1, (%rax,%rdi)
;   addq $32, %rax
;   cmpq $1024, %rax
;   jne .LBB0_5
;; has vpackuswb
;; has vpermd
;; lacks vpm(in|ax)
