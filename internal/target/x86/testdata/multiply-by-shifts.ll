; Quadwords have no quick product, so a constant near a power of two takes shifts.
define <4 x i64> @f(<4 x i64> %x) {
  %r = mul <4 x i64> %x, splat (i64 14)
  ret <4 x i64> %r
}

;; asm -mcpu=haswell
; f:
;   vpsllq $4, %ymm0, %ymm1
;   vpsllq $1, %ymm0, %ymm0
;   vpsubq %ymm0, %ymm1, %ymm0
;   retq
;; lacks pmul
