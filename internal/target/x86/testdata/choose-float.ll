; x < y ? x : y is what minss does, NaNs included. Any other choice takes a mask, and no branch.
define float @least(float %x, float %y) {
  %c = fcmp olt float %x, %y
  %r = select i1 %c, float %x, float %y
  ret float %r
}
define float @other(float %x, float %y, float %a, float %b) {
  %c = fcmp olt float %x, %y
  %r = select i1 %c, float %a, float %b
  ret float %r
}

;; asm -mcpu=haswell
; least:
;   vminss %xmm1, %xmm0, %xmm0
;   retq
; other:
;   vcmpss $1, %xmm1, %xmm0, %xmm0
;   vblendvps %xmm0, %xmm2, %xmm3, %xmm0
;   retq
;; has vminss
;; has vblendvps
