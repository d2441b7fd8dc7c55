; A truncation of four registers to one halves the lanes step by step, two registers at a time.
define <16 x i8> @f(<16 x i32> %x) {
  %r = trunc <16 x i32> %x to <16 x i8>
  ret <16 x i8> %r
}

;; asm -mtriple=aarch64-linux-gnu
; f:
;   uzp1 v0.8h, v0.8h, v1.8h
;   uzp1 v1.8h, v2.8h, v3.8h
;   uzp1 v0.16b, v0.16b, v1.16b
;   ret
;; has uzp1
;; lacks umov|xtn
