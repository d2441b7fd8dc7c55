; A function with a protector is not inlined into one without.
declare void @fill(ptr)
define internal void @g() sspstrong alwaysinline {
  %text = alloca [16 x i8]
  call void @fill(ptr %text)
  ret void
}
define void @f() {
  call void @g()
  ret void
}

;; ir | grep call
;   call void @fill(ptr %text)
;   call void @g()
;; has call void @g
