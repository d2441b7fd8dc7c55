; The constant of the short way is set before the branch, which spares a block and a jump.
define i32 @f(ptr %p, ptr %q) {
entry:
  %none = icmp eq ptr %p, null
  br i1 %none, label %end, label %read
read:
  %x = load i32, ptr %p
  br label %end
end:
  %r = phi i32 [ 7, %entry ], [ %x, %read ]
  store i32 %r, ptr %q
  ret i32 %r
}

;; asm
; f:
;   movl $7, %eax
;   testq %rdi, %rdi
;   je .LBB0_2
; .LBB0_1:
;   movl (%rdi), %eax
; .LBB0_2:
;   movl %eax, (%rsi)
;   retq
;; lacks jmp
