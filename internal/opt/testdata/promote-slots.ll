; A local that is stored on two paths becomes a phi.
define i32 @choose(i1 %c, i32 %a) {
entry:
  %x = alloca i32
  store i32 1, ptr %x
  br i1 %c, label %then, label %join
then:
  store i32 %a, ptr %x
  br label %join
join:
  %r = load i32, ptr %x
  ret i32 %r
}

;; ir -passes=promote-slots
; define i32 @choose(i1 %c, i32 %a) {
; entry:
;   br i1 %c, label %then, label %join
; then:
;   br label %join
; join:
;   %v0 = phi i32 [ 1, %entry ], [ %a, %then ]
;   ret i32 %v0
; }
;; lacks alloca
