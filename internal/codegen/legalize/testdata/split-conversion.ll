; A conversion that doubles the lanes converts the low and the high half where they lie.
define <4 x double> @f(<4 x float> %x) {
  %r = fpext <4 x float> %x to <4 x double>
  ret <4 x double> %r
}

;; asm -mtriple=aarch64-linux-gnu
; f:
;   fcvtl v1.2d, v0.2s
;   fcvtl2 v0.2d, v0.4s
;   orr v2.16b, v1.16b, v1.16b
;   orr v1.16b, v0.16b, v0.16b
;   orr v0.16b, v2.16b, v2.16b
;   ret
;; has fcvtl
