; A factor that is one lane is read from that lane. An element of 2 bytes must be in one of the first 16 registers.
target triple = "aarch64-linux-gnu"

define void @f(ptr %in, ptr %out) {
  %x = load <8 x i16>, ptr %in
  %p = getelementptr i8, ptr %in, i64 16
  %y = load <8 x i16>, ptr %p
  %q = getelementptr i8, ptr %in, i64 32
  %sum = load <4 x i32>, ptr %q
  %lane = shufflevector <8 x i16> %y, <8 x i16> poison, <4 x i32> splat (i32 5)
  %high = shufflevector <8 x i16> %x, <8 x i16> poison, <4 x i32> <i32 4, i32 5, i32 6, i32 7>
  %a = sext <4 x i16> %lane to <4 x i32>
  %b = sext <4 x i16> %high to <4 x i32>
  %product = mul <4 x i32> %a, %b
  %r = sub <4 x i32> %sum, %product
  store <4 x i32> %r, ptr %out
  ret void
}

;; asm
; f:
;   ldp q0, q1, [x0]
;   ldr q2, [x0, #32]
;   smlsl2 v2.4s, v0.8h, v1.h[5]
;   str q2, [x1]
;   ret
;; has smlsl2.*\.h\[5\]

;; run
