; C adds and compares bytes as ints. Both are done on the bytes, and the comparison becomes unsigned.
define i8 @sum(i8 %a, i8 %b) {
  %x = zext i8 %a to i32
  %y = zext i8 %b to i32
  %wide = add nuw nsw i32 %x, %y
  %r = trunc i32 %wide to i8
  ret i8 %r
}
define i1 @less(i8 %a) {
  %x = zext i8 %a to i32
  %r = icmp slt i32 %x, 200
  ret i1 %r
}

;; ir -passes=simplify
; define i8 @sum(i8 %a, i8 %b) {
; b0:
;   %r = add i8 %a, %b
;   ret i8 %r
; }
; define i1 @less(i8 %a) {
; b0:
;   %r = icmp ult i8 %a, -56
;   ret i1 %r
; }
;; has add i8 %a, %b
;; has icmp ult i8 %a, -56
