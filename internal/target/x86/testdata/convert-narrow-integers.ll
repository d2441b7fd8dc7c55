; Bytes convert through signed doublewords, which hold all their values.
define <8 x float> @from(<8 x i8> %x) {
  %r = uitofp <8 x i8> %x to <8 x float>
  ret <8 x float> %r
}
define <8 x i16> @to(<8 x float> %x) {
  %r = fptoui <8 x float> %x to <8 x i16>
  ret <8 x i16> %r
}

;; asm -mcpu=haswell
; from:
;   vpmovzxbd %xmm0, %ymm0
;   vcvtdq2ps %ymm0, %ymm0
;   retq
; to:
;   vcvttps2dq %ymm0, %ymm0
;   vextractf128 $1, %ymm0, %xmm1
;   vpackusdw %xmm1, %xmm0, %xmm0
;   vzeroupper
;   retq
;; has vcvtdq2ps
;; has vpackusdw
;; lacks vsubps
