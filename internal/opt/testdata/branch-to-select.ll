; A branch round one cheap operation becomes a select.
define i32 @bump(i1 %c, i32 %x) {
entry:
  br i1 %c, label %then, label %join
then:
  %y = add i32 %x, 5
  br label %join
join:
  %r = phi i32 [ %y, %then ], [ %x, %entry ]
  ret i32 %r
}

;; ir -passes=simplify
; define i32 @bump(i1 %c, i32 %x) {
; entry:
;   %y = add i32 %x, 5
;   %v0 = select i1 %c, i32 %y, i32 %x
;   ret i32 %v0
; }
;; has select
