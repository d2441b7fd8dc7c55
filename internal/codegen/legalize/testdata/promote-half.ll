; Without arithmetic on halves, they are computed as floats.
define <8 x half> @f(<8 x half> %x, <8 x half> %y) {
  %r = fadd <8 x half> %x, %y
  ret <8 x half> %r
}

;; asm -mcpu=haswell
; f:
;   vcvtph2ps %xmm0, %ymm0
;   vcvtph2ps %xmm1, %ymm1
;   vaddps %ymm1, %ymm0, %ymm0
;   vcvtps2ph $4, %ymm0, %xmm0
;   vzeroupper
;   retq
;; has vcvtph2ps
;; has vcvtps2ph
