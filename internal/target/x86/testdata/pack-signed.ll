; Clamping and truncating is a pack.
define void @f(ptr noalias %out, ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %pa = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %pa
  %low = call i32 @llvm.smax.i32(i32 %x, i32 -32768)
  %both = call i32 @llvm.smin.i32(i32 %low, i32 32767)
  %r = trunc i32 %both to i16
  %to = getelementptr inbounds i16, ptr %out, i64 %i
  store i16 %r, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 1024
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; asm -mcpu=x86-64 -force-vector-width=8 -force-vector-interleave=1 | loop
; .LBB0_5:
;   movups (%rsi,%rax,4), %xmm0
;   movups 16(%rsi,%rax,4), %xmm1
;   packssdw %xmm1, %xmm0
;   movups %xmm0, (%rdi,%rax,2)
;   addq $8, %rax
;   cmpq $1024, %rax
;   jne .LBB0_5
;; has packssdw
;; lacks pcmp
