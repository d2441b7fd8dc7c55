; The whole product of two words takes the two halves of one multiplication, and no cross terms.
define i128 @f(i64 %x, i64 %y) {
  %a = sext i64 %x to i128
  %b = sext i64 %y to i128
  %r = mul i128 %a, %b
  ret i128 %r
}

;; asm -mtriple=aarch64-linux-gnu
; f:
;   madd x8, x0, x1, xzr
;   smulh x1, x0, x1
;   mov x0, x8
;   ret
;; has smulh
;; lacks (?s)madd.*madd|umulh
