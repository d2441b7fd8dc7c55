; A vector of 4 bytes is returned in lanes that fill a D register, as llc returns it.
target triple = "armv7-linux-gnueabihf"

define <2 x i16> @f(ptr %p) {
  %pair = load <2 x i16>, ptr %p
  ret <2 x i16> %pair
}

;; asm
; f:
;   vld1.32 {d16[]}, [r0]
;   vmovl.s16 q8, d16
;   vorr d0, d16, d16
;   bx lr
;; has vmovl
