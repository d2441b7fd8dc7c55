; With this flag another library may replace @g, so its body is not inlined.
define i32 @g() {
  ret i32 1
}
define i32 @f() {
  %r = call i32 @g()
  ret i32 %r
}
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"SemanticInterposition", i32 1}

;; ir | grep call
;   %r = call i32 @g()
;; has call i32 @g
