; No SSE register outlives a call, so x is spilled. The addition reads it straight from its slot.
declare float @get()

define float @f(float %x) {
  %y = call float @get()
  %r = fadd float %y, %x
  ret float %r
}

;; asm
; f:
;   subq $8, %rsp
;   movsd %xmm0, (%rsp)
;   callq get@PLT
;   addss (%rsp), %xmm0
;   addq $8, %rsp
;   retq
;; has addss \d*\(%rsp\), %xmm0
