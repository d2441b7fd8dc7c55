; A small callee is inlined, and its two returns meet in a phi. One marked noinline stays a call.
define internal i32 @magnitude(i32 %x) {
  %negative = icmp slt i32 %x, 0
  br i1 %negative, label %flip, label %keep
flip:
  %y = sub i32 0, %x
  ret i32 %y
keep:
  ret i32 %x
}

define internal i32 @same(i32 %x) noinline { ret i32 %x }

define i32 @caller(i32 %a) {
  %m = call i32 @magnitude(i32 %a)
  %r = call i32 @same(i32 %m)
  ret i32 %r
}

;; ir -passes=inline | grep phi|call
; define i32 @caller(i32 %a) {
;   %m = phi i32 [ %y, %flip ], [ %a, %keep ]
;   %r = call i32 @same(i32 %m)
;; lacks call i32 @magnitude
;; has call i32 @same
