; Two vectors that are joined, clamped and truncated are one pack.
define void @f(ptr %in, ptr %out) {
  %a = load <4 x i32>, ptr %in, align 1
  %second = getelementptr i8, ptr %in, i64 64
  %b = load <4 x i32>, ptr %second, align 1
  %both = shufflevector <4 x i32> %a, <4 x i32> %b, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %below = call <8 x i32> @llvm.smin.v8i32(<8 x i32> %both, <8 x i32> splat (i32 32767))
  %within = call <8 x i32> @llvm.smax.v8i32(<8 x i32> %below, <8 x i32> splat (i32 -32768))
  %words = trunc <8 x i32> %within to <8 x i16>
  %to0 = getelementptr i8, ptr %out, i64 0
  store <8 x i16> %words, ptr %to0, align 1
  ret void
}

;; asm -mcpu=haswell | quiet
;; has packssdw
;; lacks pminsd|ymm

;; run
