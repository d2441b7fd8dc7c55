; The guard is copied on entry and compared before the return. x86-64 reads it from the thread's block.
declare void @fill(ptr)
define void @f() ssp {
  %text = alloca [16 x i8]
  call void @fill(ptr %text)
  ret void
}

;; asm
; f:
;   subq $24, %rsp
;   movq %fs:40, %rax
;   movq %rax, 16(%rsp)
;   leaq (%rsp), %rdi
;   callq fill@PLT
;   movq %fs:40, %rax
;   movq 16(%rsp), %rcx
;   cmpq %rcx, %rax
;   jne .LBB1_1
; .LBB1_2:
;   addq $24, %rsp
;   retq
; .LBB1_1:
;   callq __stack_chk_fail@PLT
;; has %fs:40

;; asm -mtriple=aarch64-linux-gnu | grep __stack_chk
;   adrp x8, :got:__stack_chk_guard
;   ldr x8, [x8, :got_lo12:__stack_chk_guard]
;   adrp x8, :got:__stack_chk_guard
;   ldr x8, [x8, :got_lo12:__stack_chk_guard]
;   bl __stack_chk_fail
;; has __stack_chk_guard
