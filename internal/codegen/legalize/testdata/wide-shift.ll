; A shift of two words by a constant is one funnel shift and one plain shift.
define i128 @f(i128 %x) {
  %r = shl i128 %x, 5
  ret i128 %r
}

;; asm -mtriple=aarch64-linux-gnu
; f:
;   lsl x8, x0, #5
;   extr x1, x1, x0, #59
;   mov x0, x8
;   ret
;; has extr
;; lacks csel
