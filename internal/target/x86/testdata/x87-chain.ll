; A long double that only the next operation needs stays on the x87 stack.
define double @f(double %x, double %y) {
  %a = fpext double %x to x86_fp80
  %b = fpext double %y to x86_fp80
  %difference = fsub x86_fp80 %a, %b
  %quotient = fdiv x86_fp80 0xK3FFF8000000000000000, %difference
  %r = fptrunc x86_fp80 %quotient to double
  ret double %r
}

;; asm
; f:
;   movups .LCPI0_0(%rip), %xmm2
;   movups %xmm2, -40(%rsp)
;   fldt -40(%rsp)
;   movsd %xmm0, -40(%rsp)
;   fldl -40(%rsp)
;   movsd %xmm1, -40(%rsp)
;   fldl -40(%rsp)
;   fsubrp
;   fdivrp
;   fstpl -40(%rsp)
;   movsd -40(%rsp), %xmm0
;   retq
;; lacks fstpt
