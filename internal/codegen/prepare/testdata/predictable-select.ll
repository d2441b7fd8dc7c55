; A choice that nearly always goes one way is a branch, so its users need not wait for the condition.
define i32 @f(i32 %x, i32 %y, i32 %z) {
  %rare = icmp eq i32 %x, 0
  %r = select i1 %rare, i32 %y, i32 %z, !prof !0
  ret i32 %r
}

!0 = !{!"branch_weights", i32 1, i32 2000}

;; asm
; f:
;   testl %edi, %edi
;   je .LBB0_2
; .LBB0_1:
;   movq %rdx, %rax
;   retq
; .LBB0_2:
;   movq %rsi, %rdx
;   jmp .LBB0_1
;; lacks cmov
