; A fourth lane could divide by zero, so exactly three are divided.
define <3 x i64> @f(<3 x i64> %x, <3 x i64> %y) {
  %r = udiv <3 x i64> %x, %y
  ret <3 x i64> %r
}

;; asm -mtriple=aarch64-linux-gnu | grep udiv
;   udiv x8, x8, x11
;   udiv x9, x9, x12
;   udiv x10, x10, x13
;; lacks (?s)(udiv.*){4}
