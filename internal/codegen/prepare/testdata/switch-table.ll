; Dense cases jump through a table.
define void @f(i32 %x) {
entry:
  switch i32 %x, label %other [
    i32 10, label %a
    i32 11, label %b
    i32 12, label %c
    i32 14, label %d
  ]
a:
  tail call void @a()
  ret void
b:
  tail call void @b()
  ret void
c:
  tail call void @c()
  ret void
d:
  tail call void @d()
  ret void
other:
  ret void
}

declare void @a()
declare void @b()
declare void @c()
declare void @d()

;; asm
; f:
;   addl $-10, %edi
;   cmpl $4, %edi
;   ja .LBB0_5
; .LBB0_6:
;   leaq .LJTI0_0(%rip), %rax
;   movslq (%rax,%rdi,4), %rcx
;   addq %rax, %rcx
;   jmpq *%rcx
; .LBB0_1:
;   jmp a@PLT
; .LBB0_2:
;   jmp b@PLT
; .LBB0_3:
;   jmp c@PLT
; .LBB0_5:
;   retq
; .LBB0_4:
;   jmp d@PLT
;; has jmpq? \*
