; A large frame is touched a page at a time, and once more at its end.
declare void @g(ptr)
define void @f() "probe-stack"="inline-asm" {
  %large = alloca [20000 x i8]
  call void @g(ptr %large)
  ret void
}

;; asm
; f:
;   leaq -20008(%rsp), %r11
;   testq %rsp, (%rsp)
;   subq $4096, %rsp
;   cmpq %r11, %rsp
;   ja .-14
;   movq %r11, %rsp
;   testq %rsp, (%rsp)
;   leaq (%rsp), %rdi
;   callq g@PLT
;   addq $20008, %rsp
;   retq
;; has subq\s+\$4096, %rsp
