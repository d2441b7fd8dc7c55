; A constant shift is part of the addition that uses it.
target triple = "armv7-linux-gnueabihf"

define i32 @f(i32 %x, i32 %y) {
  %scaled = shl i32 %y, 3
  %sum = add i32 %x, %scaled
  ret i32 %sum
}

;; asm
; f:
;   add r0, r0, r1, lsl #3
;   bx lr
;; has add .*lsl #3
