; A copy into a local struct becomes a load of each field that is used.
define i32 @second(ptr %from) {
  %pair = alloca { i32, i32 }
  call void @llvm.memcpy.p0.p0.i64(ptr %pair, ptr %from, i64 8, i1 false)
  %field = getelementptr i8, ptr %pair, i64 4
  %r = load i32, ptr %field
  ret i32 %r
}

;; ir -passes=promote-slots
; define i32 @second(ptr %from) {
; b0:
;   %v1 = getelementptr i8, ptr %from, i64 4
;   %v2 = load i32, ptr %v1, align 1
;   ret i32 %v2
; }
;; lacks alloca|memcpy
