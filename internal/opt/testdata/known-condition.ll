; Below a branch its condition is known, so the second test of it goes.
define i32 @twice(i1 %c, ptr %p) {
entry:
  br i1 %c, label %then, label %else
then:
  %v = load i32, ptr %p
  %r = select i1 %c, i32 %v, i32 7
  ret i32 %r
else:
  ret i32 0
}

;; ir -passes=simplify
; define i32 @twice(i1 %c, ptr %p) {
; entry:
;   br i1 %c, label %then, label %else
; then:
;   %v = load i32, ptr %p, align 4
;   ret i32 %v
; else:
;   ret i32 0
; }
;; lacks select
