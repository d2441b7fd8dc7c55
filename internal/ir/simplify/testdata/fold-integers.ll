; Constants are computed at any width, with wrapping or saturation as the operation asks.
define i8 @wraps() {
  %r = add i8 200, 100
  ret i8 %r
}
define i8 @saturates() {
  %r = call i8 @llvm.sadd.sat.i8(i8 100, i8 100)
  ret i8 %r
}
define i128 @wide() {
  %r = shl i128 3, 64
  ret i128 %r
}
define <2 x i32> @lanes() {
  %r = sdiv <2 x i32> <i32 -7, i32 9>, splat (i32 2)
  ret <2 x i32> %r
}

;; ir -passes=simplify
; define i8 @wraps() {
; b0:
;   ret i8 44
; }
; define i8 @saturates() {
; b0:
;   ret i8 127
; }
; define i128 @wide() {
; b0:
;   ret i128 55340232221128654848
; }
; define <2 x i32> @lanes() {
; b0:
;   ret <2 x i32> <i32 -3, i32 4>
; }
;; has ret i8 44
;; has ret i8 127
;; has ret i128 55340232221128654848
;; has <i32 -3, i32 4>
