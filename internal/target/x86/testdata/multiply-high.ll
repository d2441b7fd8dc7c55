; The high half of a product of words needs no wider lanes.
define <8 x i16> @f(<8 x i16> %a, <8 x i16> %b) {
  %x = sext <8 x i16> %a to <8 x i32>
  %y = sext <8 x i16> %b to <8 x i32>
  %p = mul <8 x i32> %x, %y
  %h = ashr <8 x i32> %p, splat (i32 16)
  %r = trunc <8 x i32> %h to <8 x i16>
  ret <8 x i16> %r
}

;; asm
; f:
;   pmulhw %xmm1, %xmm0
;   retq
;; has pmulhw
;; lacks punpck|psraw
