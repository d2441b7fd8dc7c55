; A constant that is needed after a call is made again, and never stored.
declare void @use(double)

define void @f() {
  call void @use(double 0.0)
  call void @use(double 0.0)
  ret void
}

;; asm
; f:
;   subq $8, %rsp
;   xorps %xmm0, %xmm0
;   callq use@PLT
;   xorps %xmm0, %xmm0
;   callq use@PLT
;   addq $8, %rsp
;   retq
;; has (?s)xor.*call.*xor.*call
;; lacks \(%rsp\)
