; The negation of an ordered comparison holds for a NaN too.
define i1 @f(float %x, float %y) {
  %less = fcmp olt float %x, %y
  %r = xor i1 %less, true
  ret i1 %r
}

;; ir -passes=simplify
; define i1 @f(float %x, float %y) {
; b0:
;   %r = fcmp uge float %x, %y
;   ret i1 %r
; }
;; has fcmp uge
