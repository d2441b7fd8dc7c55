; A choice between floats is a minimum only if neither NaNs nor the signs of zeros matter.
define float @relaxed(float %x, float %y) {
  %less = fcmp olt float %x, %y
  %r = select nnan nsz i1 %less, float %x, float %y
  ret float %r
}
define float @zeros_matter(float %x, float %y) {
  %less = fcmp olt float %x, %y
  %kept = select nnan i1 %less, float %x, float %y
  ret float %kept
}

;; ir -passes=simplify
; define float @relaxed(float %x, float %y) {
; b0:
;   %r = call nnan nsz float @llvm.minnum.f32(float %x, float %y)
;   ret float %r
; }
; define float @zeros_matter(float %x, float %y) {
; b0:
;   %less = fcmp olt float %x, %y
;   %kept = select nnan i1 %less, float %x, float %y
;   ret float %kept
; }
;; has minnum
;; has %kept = select
