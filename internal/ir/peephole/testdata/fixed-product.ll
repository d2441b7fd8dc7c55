; A rounded product of Q15 fractions is one instruction. The first lanes square the least number, which overflows.
define void @f(ptr %in, ptr %out) {
  %a = load <8 x i16>, ptr %in, align 1
  %second = getelementptr i8, ptr %in, i64 64
  %b = load <8 x i16>, ptr %second, align 1
  %x = insertelement <8 x i16> %a, i16 -32768, i32 0
  %y = insertelement <8 x i16> %b, i16 -32768, i32 0
  %wx = sext <8 x i16> %x to <8 x i32>
  %wy = sext <8 x i16> %y to <8 x i32>
  %product = mul nsw <8 x i32> %wx, %wy
  %biased = add nsw <8 x i32> %product, splat (i32 16384)
  %rounded = ashr <8 x i32> %biased, splat (i32 15)
  %wraps = trunc <8 x i32> %rounded to <8 x i16>
  %clamped = call <8 x i32> @llvm.smin.v8i32(<8 x i32> %rounded, <8 x i32> splat (i32 32767))
  %saturates = trunc <8 x i32> %clamped to <8 x i16>
  %down = lshr <8 x i32> %product, splat (i32 15)
  %cut = trunc <8 x i32> %down to <8 x i16>
  %to0 = getelementptr i8, ptr %out, i64 0
  store <8 x i16> %wraps, ptr %to0, align 1
  %to1 = getelementptr i8, ptr %out, i64 32
  store <8 x i16> %saturates, ptr %to1, align 1
  %to2 = getelementptr i8, ptr %out, i64 64
  store <8 x i16> %cut, ptr %to2, align 1
  ret void
}

;; asm -mcpu=haswell | quiet
;; has pmulhrsw
;; lacks pmulld

;; asm -mtriple=aarch64-linux-gnu | quiet
;; has sqrdmulh
;; has sqdmulh
;; lacks smull

;; asm -mtriple=armv7-linux-gnueabihf -mcpu=cortex-a15 | quiet
;; has vqrdmulh

;; run
