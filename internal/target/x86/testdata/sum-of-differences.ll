; The absolute differences of bytes are summed by psadbw, before anything is widened.
define i32 @f(ptr %a, ptr %b) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %total, %loop ]
  %pa = getelementptr inbounds i8, ptr %a, i64 %i
  %pb = getelementptr inbounds i8, ptr %b, i64 %i
  %x = load i8, ptr %pa
  %y = load i8, ptr %pb
  %wx = zext i8 %x to i32
  %wy = zext i8 %y to i32
  %d = sub nsw i32 %wx, %wy
  %abs = call i32 @llvm.abs.i32(i32 %d, i1 true)
  %total = add i32 %sum, %abs
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 1024
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %total
}

;; asm -mcpu=haswell -force-vector-width=32 -force-vector-interleave=1 | loop
; .LBB0_5:
;   vmovups (%rax,%rdi), %ymm1
;   vpsadbw (%rax,%rsi), %ymm1, %ymm1
;   vpaddd %ymm1, %ymm0, %ymm0
;   addq $32, %rax
;   cmpq $1024, %rax
;   jne .LBB0_5
;; has vpsadbw
;; lacks vpmovzx
