; Shorts become floats as a whole vector, by way of 32-bit lanes.
target triple = "aarch64-linux-gnu"

define <4 x float> @f(<4 x i16> %x) {
  %real = uitofp <4 x i16> %x to <4 x float>
  ret <4 x float> %real
}

;; asm
; f:
;   ushll v0.4s, v0.4h, #0
;   ucvtf v0.4s, v0.4s
;   ret
;; has ucvtf v
;; lacks umov
