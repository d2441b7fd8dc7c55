; A cast is undone if it lost nothing. Narrowing a double does lose something.
define float @exact(float %x) {
  %wide = fpext float %x to double
  %r = fptrunc double %wide to float
  ret float %r
}
define double @rounded(double %y) {
  %narrow = fptrunc double %y to float
  %r = fpext float %narrow to double
  ret double %r
}

;; ir -passes=simplify
; define float @exact(float %x) {
; b0:
;   ret float %x
; }
; define double @rounded(double %y) {
; b0:
;   %narrow = fptrunc double %y to float
;   %r = fpext float %narrow to double
;   ret double %r
; }
;; has ret float %x
;; has fptrunc double %y
