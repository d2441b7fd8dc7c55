; Truncating four registers to one takes the even lanes twice, and joins no halves.
target triple = "aarch64-linux-gnu"

define <16 x i8> @f(ptr %in) {
  %wide = load <16 x i32>, ptr %in
  %narrow = trunc <16 x i32> %wide to <16 x i8>
  ret <16 x i8> %narrow
}

;; asm
; f:
;   ldp q0, q1, [x0]
;   ldp q2, q3, [x0, #32]
;   uzp1 v0.8h, v0.8h, v1.8h
;   uzp1 v1.8h, v2.8h, v3.8h
;   uzp1 v0.16b, v0.16b, v1.16b
;   ret
;; has uzp1
;; lacks xtn
