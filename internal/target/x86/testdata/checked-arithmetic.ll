; Arithmetic and the branch on its overflow share one instruction, unless the result is needed before that branch.
define void @f(ptr %in, ptr %out) {
entry:
  %x = load i64, ptr %in
  %y.at = getelementptr i64, ptr %in, i64 1
  %wide = load i64, ptr %y.at
  %y = ashr i64 %wide, 62
  %sum.pair = call { i64, i1 } @llvm.sadd.with.overflow.i64(i64 %x, i64 %y)
  %sum = extractvalue { i64, i1 } %sum.pair, 0
  %sum.overflows = extractvalue { i64, i1 } %sum.pair, 1
  br i1 %sum.overflows, label %overflow, label %added
added:
  %product.pair = call { i64, i1 } @llvm.smul.with.overflow.i64(i64 %y, i64 %sum)
  %product = extractvalue { i64, i1 } %product.pair, 0
  %product.overflows = extractvalue { i64, i1 } %product.pair, 1
  br i1 %product.overflows, label %overflow, label %multiplied
multiplied:
  %difference.pair = call { i64, i1 } @llvm.usub.with.overflow.i64(i64 %product, i64 %y)
  %difference = extractvalue { i64, i1 } %difference.pair, 0
  %difference.overflows = extractvalue { i64, i1 } %difference.pair, 1
  br i1 %difference.overflows, label %overflow, label %subtracted
subtracted:
  %early.pair = call { i64, i1 } @llvm.uadd.with.overflow.i64(i64 %difference, i64 %x)
  %early = extractvalue { i64, i1 } %early.pair, 0
  %early.overflows = extractvalue { i64, i1 } %early.pair, 1
  store i64 %early, ptr %out
  br i1 %early.overflows, label %overflow, label %exit
exit:
  ret void
overflow:
  %flag.to = getelementptr i8, ptr %out, i64 8
  store i8 1, ptr %flag.to
  ret void
}

;; asm
; f:
;   movq (%rdi), %rax
;   movq 8(%rdi), %rcx
;   sarq $62, %rcx
;   movq %rax, %rdx
;   addq %rcx, %rdx
;   jo .LBB0_5
; .LBB0_1:
;   imulq %rcx, %rdx
;   jo .LBB0_5
; .LBB0_2:
;   subq %rcx, %rdx
;   jb .LBB0_5
; .LBB0_3:
;   leaq (%rdx,%rax), %rcx
;   movq %rcx, (%rsi)
;   addq %rax, %rdx
;   jb .LBB0_5
; .LBB0_4:
;   retq
; .LBB0_5:
;   movb $1, 8(%rsi)
;   retq
;; lacks cmp

;; run
