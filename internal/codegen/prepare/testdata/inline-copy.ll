; An inline copy of any length is a loop, and no call.
define void @f(ptr %in, ptr %out) {
  %byte = load i8, ptr %in
  %n = zext i8 %byte to i64
  call void @llvm.memcpy.inline.p0.p0.i64(ptr %out, ptr %in, i64 %n, i1 false)
  ret void
}

;; asm | quiet
;; lacks memcpy
;; run
