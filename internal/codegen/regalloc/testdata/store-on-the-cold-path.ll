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
;   testb $1, %dil
;   jne .LBB1_3
; .LBB1_4:
;   mulss %xmm0, %xmm0
;   retq
; .LBB1_3:
;   subq $8, %rsp
; .LBB1_1:
;   movsd %xmm0, (%rsp)
;   callq report@PLT
;   movsd (%rsp), %xmm0
; .LBB1_2:
;   mulss %xmm0, %xmm0
;   addq $8, %rsp
;   retq
;; has (?s)retq.*movs. %xmm0, \d*\(%rsp\).*call
