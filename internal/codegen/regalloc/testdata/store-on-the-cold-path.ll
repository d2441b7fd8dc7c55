; Only a rare path makes a call, so only that path spills x.
declare void @report() cold

define float @f(float %x, i1 %failed) {
entry:
  br i1 %failed, label %rare, label %exit
rare:
  call void @report()
  br label %exit
exit:
  %r = fmul float %x, %x
  ret float %r
}

;; asm
; f:
;   subq $8, %rsp
;   testb $1, %dil
;   jne .LBB1_1
; .LBB1_2:
;   mulss %xmm0, %xmm0
;   addq $8, %rsp
;   retq
; .LBB1_1:
;   movsd %xmm0, (%rsp)
;   callq report@PLT
;   movsd (%rsp), %xmm0
;   jmp .LBB1_2
;; has (?s)retq.*movs. %xmm0, \d*\(%rsp\).*call
