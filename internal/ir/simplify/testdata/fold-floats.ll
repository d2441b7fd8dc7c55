; Floats are rounded to their own format: in half, 2048 + 1 is a tie that goes to even.
; A NaN is left for the target to make, since its bits are the target's to choose.
define i32 @rounds() {
  %sum = fadd half 2048.0, 1.0
  %r = fptosi half %sum to i32
  ret i32 %r
}
define float @nan() {
  %r = fdiv float 0.0, 0.0
  ret float %r
}

;; ir -passes=simplify
; define i32 @rounds() {
; b0:
;   ret i32 2048
; }
; define float @nan() {
; b0:
;   %r = fdiv float 0.000000e+00, 0.000000e+00
;   ret float %r
; }
;; has ret i32 2048
;; has fdiv
