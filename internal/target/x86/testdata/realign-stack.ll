; A function that cannot trust its caller's alignment aligns the stack, and so makes no tail call.
declare void @g()
define void @f() "stackrealign" {
  tail call void @g()
  ret void
}
define void @wide() alignstack(64) {
  call void @g()
  ret void
}

;; asm
; f:
;   pushq %rbp
;   movq %rsp, %rbp
;   andq $-16, %rsp
;   callq g@PLT
;   leaq (%rbp), %rsp
;   popq %rbp
;   retq
; wide:
;   pushq %rbp
;   movq %rsp, %rbp
;   andq $-64, %rsp
;   callq g@PLT
;   leaq (%rbp), %rsp
;   popq %rbp
;   retq
;; has andq\s+\$-16, %rsp
;; has andq\s+\$-64, %rsp
;; lacks jmp
