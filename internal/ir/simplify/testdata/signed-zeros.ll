; Adding -0.0 changes nothing. Adding +0.0 turns -0.0 into +0.0, so it goes only under nsz.
define float @f(float %x) {
  %minus = fadd float %x, -0.0
  %plus = fadd float %minus, 0.0
  %careless = fadd nsz float %plus, 0.0
  ret float %careless
}

;; ir -passes=simplify
; define float @f(float %x) {
; b0:
;   %plus = fadd float %x, 0.000000e+00
;   ret float %plus
; }
;; has %plus = fadd float %x
;; has ret float %plus
