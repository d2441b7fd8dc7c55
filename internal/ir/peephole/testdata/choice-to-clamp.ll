; Two choices that hold x between 0 and 255 become a minimum and a maximum.
define i32 @f(i32 %x) {
  %fits = icmp slt i32 %x, 255
  %limited = select i1 %fits, i32 %x, i32 255
  %low = icmp slt i32 %x, 0
  %r = select i1 %low, i32 0, i32 %limited
  ret i32 %r
}

;; ir -passes=simplify
; define i32 @f(i32 %x) {
; b0:
;   %limited = call i32 @llvm.smin.i32(i32 %x, i32 255)
;   %r = call i32 @llvm.smax.i32(i32 %limited, i32 0)
;   ret i32 %r
; }
;; has smin
;; has smax
;; lacks select
