; Two steps by constants become one. It keeps nsw only if the sum of the constants is in range.
define i8 @small(i8 %x) {
  %y = add nsw i8 %x, 3
  %r = add nsw i8 4, %y
  ret i8 %r
}
define i8 @large(i8 %x) {
  %y = add nsw i8 %x, 100
  %r = add nsw i8 %y, 100
  ret i8 %r
}

;; ir -passes=simplify
; define i8 @small(i8 %x) {
; b0:
;   %r = add nsw i8 %x, 7
;   ret i8 %r
; }
; define i8 @large(i8 %x) {
; b0:
;   %r = add i8 %x, -56
;   ret i8 %r
; }
;; has add nsw i8 %x, 7
;; has add i8 %x, -56
