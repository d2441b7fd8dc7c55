; An atomic update that the target lacks is a loop around a compare-and-exchange.
define i32 @f(ptr %p, i32 %x) {
  %old = atomicrmw umax ptr %p, i32 %x seq_cst
  ret i32 %old
}

;; asm
; f:
;   movl (%rdi), %eax
; .LBB0_2:
;   cmpl %eax, %esi
;   movq %rsi, %rcx
;   cmovbl %eax, %ecx
;   movq %rax, %rdx
;   lock cmpxchgl %ecx, (%rdi)
;   cmpl %edx, %eax
;   jne .LBB0_2
; .LBB0_1:
;   movq %rdx, %rax
;   retq
;; has cmpxchg
