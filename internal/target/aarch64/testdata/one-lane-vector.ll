; A vector of one lane travels in a vector register, as any vector of 8 bytes does.
target triple = "aarch64-linux-gnu"

define <1 x i64> @second(<1 x i64> %a, <1 x i64> %b) {
  ret <1 x i64> %b
}

;; asm
; second:
;   orr v0.16b, v1.16b, v1.16b
;   ret
;; has [vd]1
;; lacks x1
