; Two values that are never live together are spilled to one slot.
declare float @get()

define float @f(float %first) {
  %a = call float @get()
  %sum = fadd float %a, %first
  %second = fmul float %sum, %sum
  %b = call float @get()
  %r = fadd float %b, %second
  ret float %r
}

;; asm
; f:
;   subq $8, %rsp
;   movsd %xmm0, (%rsp)
;   callq get@PLT
;   addss (%rsp), %xmm0
;   mulss %xmm0, %xmm0
;   movsd %xmm0, (%rsp)
;   callq get@PLT
;   addss (%rsp), %xmm0
;   addq $8, %rsp
;   retq
;; has (?s)addss \(%rsp\).*addss \(%rsp\)
