; A masked index is below the length of its table, but may well be above a smaller one.
define i1 @known(i32 %x) {
  %low = and i32 %x, 15
  %index = zext i32 %low to i64
  %r = icmp ult i64 %index, 16
  ret i1 %r
}
define i1 @unknown(i32 %x) {
  %low = and i32 %x, 15
  %r = icmp ult i32 %low, 15
  ret i1 %r
}

;; ir -passes=simplify
; define i1 @known(i32 %x) {
; b0:
;   ret i1 true
; }
; define i1 @unknown(i32 %x) {
; b0:
;   %low = and i32 %x, 15
;   %r = icmp ult i32 %low, 15
;   ret i1 %r
; }
;; has ret i1 true
;; has icmp ult i32 %low, 15
