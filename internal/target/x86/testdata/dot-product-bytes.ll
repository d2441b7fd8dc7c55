; With VNNI, the products of unsigned and signed bytes are added in one instruction, in whichever order they stand.
define i32 @f(ptr %a, ptr %b) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %total, %loop ]
  %pa = getelementptr inbounds i8, ptr %a, i64 %i
  %x = load i8, ptr %pa
  %pb = getelementptr inbounds i8, ptr %b, i64 %i
  %y = load i8, ptr %pb
  %wx = sext i8 %x to i32
  %wy = zext i8 %y to i32
  %product = mul nsw i32 %wx, %wy
  %total = add i32 %sum, %product
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 1024
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %total
}

;; asm -mcpu=cascadelake -force-vector-width=64 -force-vector-interleave=1 | loop
; .LBB0_5:
;   vmovups (%rax,%rsi), %zmm1
;   vpdpbusd (%rax,%rdi), %zmm1, %zmm0
;   addq $64, %rax
;   cmpq $1024, %rax
;   jne .LBB0_5
;; has vpdpbusd
