; Four bytes in big-endian order are one load and a swap.
define i32 @read(ptr %p) {
  %p1 = getelementptr i8, ptr %p, i64 1
  %p2 = getelementptr i8, ptr %p, i64 2
  %p3 = getelementptr i8, ptr %p, i64 3
  %b0 = load i8, ptr %p
  %b1 = load i8, ptr %p1
  %b2 = load i8, ptr %p2
  %b3 = load i8, ptr %p3
  %w0 = zext i8 %b0 to i32
  %w1 = zext i8 %b1 to i32
  %w2 = zext i8 %b2 to i32
  %w3 = zext i8 %b3 to i32
  %s0 = shl i32 %w0, 8
  %x1 = or i32 %s0, %w1
  %s1 = shl i32 %x1, 8
  %x2 = or i32 %s1, %w2
  %s2 = shl i32 %x2, 8
  %x3 = add i32 %s2, %w3
  ret i32 %x3
}

;; ir -passes=merge-accesses
; define i32 @read(ptr %p) {
; b0:
;   %x3 = load i32, ptr %p, align 1
;   %x3.1 = call i32 @llvm.bswap.i32(i32 %x3)
;   ret i32 %x3.1
; }
;; has load i32
;; has bswap
