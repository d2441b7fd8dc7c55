; The block that calls a cold function goes after the return, so the common path takes no jump.
declare void @report() cold

define void @f(ptr %p, i32 %x) {
entry:
  %bad = icmp sgt i32 %x, 9
  br i1 %bad, label %rare, label %exit
rare:
  call void @report()
  br label %exit
exit:
  store i32 1, ptr %p
  ret void
}

;; asm
; f:
;   cmpl $9, %esi
;   jg .LBB1_3
; .LBB1_4:
;   movl $1, (%rdi)
;   retq
; .LBB1_3:
;   subq $8, %rsp
; .LBB1_1:
;   movq %rdi, (%rsp)
;   callq report@PLT
;   movq (%rsp), %rdi
; .LBB1_2:
;   movl $1, (%rdi)
;   addq $8, %rsp
;   retq
;; has (?s)retq.*call
