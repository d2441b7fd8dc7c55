; The two bytes of a number are one store. With a load between them, which may see the first, they stay apart.
define void @write(ptr %p, i32 %x) {
  %p1 = getelementptr i8, ptr %p, i64 1
  %low = trunc i32 %x to i8
  %shifted = lshr i32 %x, 8
  %high = trunc i32 %shifted to i8
  store i8 %low, ptr %p
  store i8 %high, ptr %p1
  ret void
}

define i8 @interrupted(ptr %p, ptr %q, i32 %x) {
  %p1 = getelementptr i8, ptr %p, i64 1
  %low = trunc i32 %x to i8
  %shifted = lshr i32 %x, 8
  %high = trunc i32 %shifted to i8
  store i8 %low, ptr %p
  %seen = load i8, ptr %q
  store i8 %high, ptr %p1
  ret i8 %seen
}

;; ir -passes=merge-accesses | grep define|store
; define void @write(ptr %p, i32 %x) {
;   store i16 %v1, ptr %p, align 1
; define i8 @interrupted(ptr %p, ptr %q, i32 %x) {
;   store i8 %low, ptr %p, align 1
;   store i8 %high, ptr %p1, align 1
;; has store i16
;; has store i8
