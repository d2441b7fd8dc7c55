; A choice between extended bytes, by a comparison of the bytes, is a minimum.
define i32 @f(i8 %a, i8 %b) {
  %less = icmp ult i8 %a, %b
  %x = zext i8 %a to i32
  %y = zext i8 %b to i32
  %r = select i1 %less, i32 %x, i32 %y
  ret i32 %r
}

;; ir -passes=simplify
; define i32 @f(i8 %a, i8 %b) {
; b0:
;   %x = zext i8 %a to i32
;   %y = zext i8 %b to i32
;   %r = call i32 @llvm.umin.i32(i32 %x, i32 %y)
;   ret i32 %r
; }
;; has umin
