; pmaddwd multiplies words and adds each two neighbours.
define i32 @f(ptr %a, ptr %b) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %total, %loop ]
  %pa = getelementptr inbounds i16, ptr %a, i64 %i
  %x = load i16, ptr %pa
  %pb = getelementptr inbounds i16, ptr %b, i64 %i
  %y = load i16, ptr %pb
  %wx = sext i16 %x to i32
  %wy = sext i16 %y to i32
  %product = mul nsw i32 %wx, %wy
  %total = add i32 %sum, %product
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 1024
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %total
}

;; asm -mcpu=x86-64 -force-vector-width=8 -force-vector-interleave=1 | loop
; .LBB0_5:
;   movups (%rdi,%rax,2), %xmm1
;   movups (%rsi,%rax,2), %xmm2
;   pmaddwd %xmm2, %xmm1
;   paddd %xmm1, %xmm0
;   addq $8, %rax
;   cmpq $1024, %rax
;   jne .LBB0_5
;; has pmaddwd
;; lacks punpck
