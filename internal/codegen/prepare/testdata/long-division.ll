; A division that is wider than the library's is a loop with one round for each bit of the quotient.
define void @f(ptr %in, ptr %out) {
  %x = load i256, ptr %in, align 1
  %high = lshr i256 %x, 100
  %divisor = or i256 %high, 1
  %r = udiv i256 %x, %divisor
  store i256 %r, ptr %out, align 1
  ret void
}

;; asm | quiet
;; lacks call
;; run
