; Narrow operands cannot overflow. With one more bit they can.
define i1 @product(i32 %a, i32 %b) {
  %x = sext i32 %a to i64
  %y = sext i32 %b to i64
  %r.pair = call { i64, i1 } @llvm.smul.with.overflow.i64(i64 %x, i64 %y)
  %r = extractvalue { i64, i1 } %r.pair, 0
  %r.overflows = extractvalue { i64, i1 } %r.pair, 1
  ret i1 %r.overflows
}

define i1 @wider_product(i33 %a, i32 %b) {
  %x = sext i33 %a to i64
  %y = sext i32 %b to i64
  %r.pair = call { i64, i1 } @llvm.smul.with.overflow.i64(i64 %x, i64 %y)
  %r = extractvalue { i64, i1 } %r.pair, 0
  %r.overflows = extractvalue { i64, i1 } %r.pair, 1
  ret i1 %r.overflows
}

define i1 @unsigned_sum(i63 %a, i63 %b) {
  %x = zext i63 %a to i64
  %y = zext i63 %b to i64
  %r.pair = call { i64, i1 } @llvm.uadd.with.overflow.i64(i64 %x, i64 %y)
  %r = extractvalue { i64, i1 } %r.pair, 0
  %r.overflows = extractvalue { i64, i1 } %r.pair, 1
  ret i1 %r.overflows
}

define i1 @signed_sum(i63 %a, i63 %b) {
  %x = zext i63 %a to i64
  %y = zext i63 %b to i64
  %r.pair = call { i64, i1 } @llvm.sadd.with.overflow.i64(i64 %x, i64 %y)
  %r = extractvalue { i64, i1 } %r.pair, 0
  %r.overflows = extractvalue { i64, i1 } %r.pair, 1
  ret i1 %r.overflows
}

;; ir -passes=simplify | grep ^define|ret
; define i1 @product(i32 %a, i32 %b) {
;   ret i1 false
; define i1 @wider_product(i33 %a, i32 %b) {
;   ret i1 %r.pair
; define i1 @unsigned_sum(i63 %a, i63 %b) {
;   ret i1 false
; define i1 @signed_sum(i63 %a, i63 %b) {
;   ret i1 %r.pair
