; A float becomes a narrow unsigned integer by the signed conversion to 32 bits. The result is known to fit, so no mask
; precedes the pack.
define <8 x i16> @f(<8 x float> %x) {
  %r = fptoui <8 x float> %x to <8 x i16>
  ret <8 x i16> %r
}

;; asm -mcpu=haswell
; f:
;   vcvttps2dq %ymm0, %ymm0
;   vextractf128 $1, %ymm0, %xmm1
;   vpackusdw %xmm1, %xmm0, %xmm0
;   vzeroupper
;   retq
;; has vcvttps2dq
;; lacks vpand
