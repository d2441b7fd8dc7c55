; Neighbouring cases with one destination are one range, and one comparison.
define void @f(i32 %x) {
entry:
  switch i32 %x, label %other [
    i32 48, label %digit
    i32 49, label %digit
    i32 50, label %digit
    i32 51, label %digit
  ]
digit:
  tail call void @digit()
  ret void
other:
  ret void
}

declare void @digit()

;; asm
; f:
;   addl $-48, %edi
;   cmpl $3, %edi
;   ja .LBB0_2
; .LBB0_1:
;   jmp digit@PLT
; .LBB0_2:
;   retq
;; lacks (?s)cmp.*cmp
