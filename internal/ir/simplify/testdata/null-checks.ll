; A global is never at null, unless it is weak and so may be missing.
@defined = global i32 0
@optional = extern_weak global i32

define i1 @of_defined() {
  %r = icmp eq ptr @defined, null
  ret i1 %r
}
define i1 @of_optional() {
  %r = icmp eq ptr @optional, null
  ret i1 %r
}

;; ir -passes=simplify
; define i1 @of_defined() {
; b0:
;   ret i1 false
; }
; define i1 @of_optional() {
; b0:
;   %r = icmp eq ptr @optional, null
;   ret i1 %r
; }
;; has ret i1 false
;; has icmp eq ptr @optional
