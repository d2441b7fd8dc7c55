; The bits of several bitmaps are joined before they become a mask, a range is one comparison, and the condition of a
; widening product goes to its narrower factor.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i64 [ 0, %entry ], [ %new, %loop ]
  %byte = lshr i64 %i, 3
  %low = trunc i64 %i to i8
  %number = and i8 %low, 7
  %a.base = getelementptr inbounds i8, ptr %in, i64 1
  %a.at = getelementptr inbounds i8, ptr %a.base, i64 %byte
  %a.word = load i8, ptr %a.at
  %a.down = lshr i8 %a.word, %number
  %a = trunc i8 %a.down to i1
  %b.base = getelementptr inbounds i8, ptr %in, i64 30
  %b.at = getelementptr inbounds i8, ptr %b.base, i64 %byte
  %b.word = load i8, ptr %b.at
  %b.down = lshr i8 %b.word, %number
  %b = trunc i8 %b.down to i1
  %x.at = getelementptr inbounds i16, ptr %in, i64 %i
  %x = load i16, ptr %x.at
  %y.at = getelementptr inbounds i32, ptr %in, i64 %i
  %y = load i32, ptr %y.at
  %above = icmp sgt i16 %x, -30000
  %below = icmp sle i16 %x, 20000
  %first = and i1 %a, %above
  %second = and i1 %below, %b
  %chosen = and i1 %first, %second
  %x.wide = sext i16 %x to i64
  %y.wide = sext i32 %y to i64
  %product = mul i64 %y.wide, %x.wide
  %more = add i64 %sum, %product
  %new = select i1 %chosen, i64 %more, i64 %sum
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 509
  br i1 %done, label %exit, label %loop
exit:
  store i64 %new, ptr %out
  ret void
}

;; asm -mcpu=haswell -force-vector-interleave=1 | loop
; .LBB0_5:
;   movq %rdx, %r8
;   shrq $3, %r8
;   movzwl 1(%r8,%rdi), %r9d
;   movzwl 30(%r8,%rdi), %r8d
;   vmovups (%rdi,%rdx,2), %ymm5
;   vmovups (%rdi,%rdx,4), %ymm6
;   vmovups 32(%rdi,%rdx,4), %ymm7
;   andl %r8d, %r9d
;   vmovd %r9d, %xmm8
;   vpbroadcastw %xmm8, %ymm8
;   vpand %ymm2, %ymm8, %ymm8
;   vpcmpeqw %ymm2, %ymm8, %ymm8
;   vpaddw %ymm4, %ymm5, %ymm9
;   vpcmpgtw %ymm9, %ymm3, %ymm9
;   vpand %ymm9, %ymm8, %ymm8
;   vpand %ymm5, %ymm8, %ymm5
;   vextractf128 $1, %ymm5, %xmm8
;   vpmovsxwd %xmm5, %ymm5
;   vpmovsxwd %xmm8, %ymm8
;   vpmuldq %ymm6, %ymm5, %ymm9
;   vpmuldq %ymm7, %ymm8, %ymm10
;   vpsrlq $32, %ymm5, %ymm5
;   vpsrlq $32, %ymm8, %ymm8
;   vpsrlq $32, %ymm6, %ymm6
;   vpsrlq $32, %ymm7, %ymm7
;   vpmuldq %ymm6, %ymm5, %ymm5
;   vpmuldq %ymm7, %ymm8, %ymm6
;   vpaddq %ymm5, %ymm9, %ymm5
;   vpaddq %ymm6, %ymm10, %ymm6
;   vpaddq %ymm5, %ymm0, %ymm0
;   vpaddq %ymm6, %ymm1, %ymm1
;   addq $16, %rdx
;   cmpq $496, %rdx
;   jne .LBB0_5
;; lacks vpmovsxdq|vpmovsxwq

;; run -in=2048

;; run -in=2048 -force-vector-width=4
