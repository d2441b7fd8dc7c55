; Many cases with one destination are the bits of a word: here the white space of ASCII.
define void @f(i8 %x) {
entry:
  switch i8 %x, label %other [
    i8 9, label %space
    i8 10, label %space
    i8 13, label %space
    i8 32, label %space
  ]
space:
  tail call void @space()
  ret void
other:
  ret void
}

declare void @space()

;; asm
; f:
;   cmpb $32, %dil
;   ja .LBB0_2
; .LBB0_3:
;   movabsq $4294977024, %rax
;   btq %rdi, %rax
;   jae .LBB0_2
; .LBB0_1:
;   jmp space@PLT
; .LBB0_2:
;   retq
;; has \bbt
