; Equal expressions merge, and a remainder reuses the quotient that is already there.
define i32 @digits(i32 %x, i32 %base) {
  %q = udiv i32 %x, %base
  %same = udiv i32 %x, %base
  %r = urem i32 %x, %base
  %sum = xor i32 %same, %r
  %all = add i32 %sum, %q
  ret i32 %all
}

;; ir -passes=simplify
; define i32 @digits(i32 %x, i32 %base) {
; b0:
;   %q = udiv i32 %x, %base
;   %r = mul i32 %q, %base
;   %r.1 = sub i32 %x, %r
;   %sum = xor i32 %q, %r.1
;   %all = add i32 %sum, %q
;   ret i32 %all
; }
;; lacks urem
