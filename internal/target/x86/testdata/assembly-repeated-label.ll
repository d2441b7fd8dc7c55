; Inlining copies a statement with its named label. Each copy then has its own, which nothing else can mean.
define void @spin() {
  call void asm sideeffect "again: pause; jc again", ""()
  ret void
}

define void @caller() {
  call void @spin()
  call void asm sideeffect "lea again(%rip), %rax", "~{rax}"()
  ret void
}

;; error
; <stdin>:9:3: inline assembly defines "again" more than once, so only its own statement can use it
;; has :9:3: inline assembly defines "again" more than once

;; asm -O0
; spin:
; .LBB0_1:
;   pause
;   jb .LBB0_1
;   retq
; caller:
;   subq $8, %rsp
;   callq spin@PLT
;   leaq again(%rip), %rax
;   addq $8, %rsp
;   retq
;; has leaq.again
