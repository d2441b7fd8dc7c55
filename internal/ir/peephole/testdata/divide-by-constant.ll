; The reciprocal of 4 is exact. That of 5 is rounded, and is used only under arcp.
define double @f(double %x) {
  %quarter = fdiv double %x, 4.0
  %fifth = fdiv double %quarter, 5.0
  %rough = fdiv arcp double %fifth, 5.0
  ret double %rough
}

;; ir -passes=simplify
; define double @f(double %x) {
; b0:
;   %quarter = fmul double %x, 2.500000e-01
;   %fifth = fdiv double %quarter, 5.000000e+00
;   %rough = fmul arcp double %fifth, 2.000000e-01
;   ret double %rough
; }
;; has fmul double %x
;; has %fifth = fdiv
;; has fmul arcp
