; An integer that outlives a call moves to a register that calls preserve, and is not spilled.
declare i64 @get()

define i64 @f(i64 %x) {
  %y = call i64 @get()
  %r = add i64 %x, %y
  ret i64 %r
}

;; asm
; f:
;   pushq %rbx
;   movq %rdi, %rbx
;   callq get@PLT
;   addq %rbx, %rax
;   popq %rbx
;   retq
;; has movq %rdi, %rbx
;; lacks \(%rsp\)
