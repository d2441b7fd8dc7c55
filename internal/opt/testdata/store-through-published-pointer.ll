; A noalias pointer that has been stored may come back from a load.
define i32 @published(ptr noalias %x, ptr %put, ptr %get) {
  store i32 1, ptr %x
  store ptr %x, ptr %put
  %p = load ptr, ptr %get
  store i32 3, ptr %p
  %r = load i32, ptr %x
  ret i32 %r
}

; Where it has not, no loaded pointer leads to it.
define i32 @private(ptr noalias %x, ptr %get) {
  store i32 1, ptr %x
  %p = load ptr, ptr %get
  store i32 3, ptr %p
  %r = load i32, ptr %x
  ret i32 %r
}

;; ir -passes=simplify | grep define|ret
; define i32 @published(ptr noalias %x, ptr %put, ptr %get) {
;   ret i32 %r
; define i32 @private(ptr noalias %x, ptr %get) {
;   ret i32 1
;; has ret i32 %
;; has ret i32 1
