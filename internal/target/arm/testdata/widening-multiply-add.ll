; The extensions, the product and the sum are one instruction.
target triple = "armv7-linux-gnueabihf"

define <4 x i32> @f(<4 x i32> %sum, <4 x i16> %a, <4 x i16> %b) {
  %wa = sext <4 x i16> %a to <4 x i32>
  %wb = sext <4 x i16> %b to <4 x i32>
  %product = mul <4 x i32> %wa, %wb
  %total = add <4 x i32> %sum, %product
  ret <4 x i32> %total
}

;; asm
; f:
;   vmlal.s16 q0, d2, d3
;   bx lr
;; has vmlal.s16
;; lacks vmovl
