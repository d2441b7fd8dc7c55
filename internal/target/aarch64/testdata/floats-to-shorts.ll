; A saturating conversion to shorts needs no comparison.
target triple = "aarch64-linux-gnu"

define <4 x i16> @f(<4 x float> %x) {
  %short = call <4 x i16> @llvm.fptosi.sat.v4i16.v4f32(<4 x float> %x)
  ret <4 x i16> %short
}

;; asm
; f:
;   fcvtzs v0.4s, v0.4s
;   sqxtn v0.4h, v0.4s
;   ret
;; has fcvtzs
;; has sqxtn
;; lacks cm
