; A division of two words is a call of the compiler's library, under the name that the platform gives it.
define i64 @f(i64 %x, i64 %y) {
  %r = udiv i64 %x, %y
  ret i64 %r
}

;; asm -mtriple=armv7-linux-gnueabihf | grep \bbl\b
;   bl __aeabi_uldivmod
;; has __aeabi_uldivmod
