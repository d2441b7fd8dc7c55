; A choice between x and its negation, by its sign, is an absolute value.
define i32 @f(i32 %x) {
  %positive = icmp sgt i32 %x, 0
  %negated = sub i32 0, %x
  %r = select i1 %positive, i32 %x, i32 %negated
  ret i32 %r
}

;; ir -passes=simplify
; define i32 @f(i32 %x) {
; b0:
;   %r = call i32 @llvm.abs.i32(i32 %x, i1 false)
;   ret i32 %r
; }
;; has llvm.abs
