; Type tags say that the float store misses the int, but only to a load that has the int's tag.
define i32 @tagged(ptr %u, ptr %f) {
  store i32 1, ptr %u, !tbaa !3
  store float 2.0, ptr %f, !tbaa !4
  %r = load i32, ptr %u, !tbaa !3
  ret i32 %r
}

define i32 @untagged(ptr %u, ptr %f) {
  store i32 1, ptr %u, !tbaa !3
  store float 2.0, ptr %f, !tbaa !4
  %r = load i32, ptr %u
  ret i32 %r
}

!0 = !{!"types"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}

;; ir -passes=simplify | grep define|ret
; define i32 @tagged(ptr %u, ptr %f) {
;   ret i32 1
; define i32 @untagged(ptr %u, ptr %f) {
;   ret i32 %r
;; has ret i32 1
;; has ret i32 %
