; An SSE addition overwrites an operand. It takes y, which dies, and so needs no copy of x.
define float @f(float %x, float %y) {
  %sum = fadd float %x, %y
  %r = fdiv float %x, %sum
  ret float %r
}

;; asm
; f:
;   addss %xmm0, %xmm1
;   divss %xmm1, %xmm0
;   retq
;; lacks mov
