; Without the rest of AVX-512, a table of truth is ordinary logic, and a shift by a constant an ordinary shift.
define <4 x i64> @foundation(<4 x i64> %a, <4 x i64> %b, <4 x i64> %c) {
  %s = call <4 x i64> @llvm.x86.avx2.psrli.q(<4 x i64> %c, i32 47)
  %r = call <4 x i64> @llvm.x86.avx512.pternlog.q.256(<4 x i64> %a, <4 x i64> %b, <4 x i64> %s, i32 150)
  ret <4 x i64> %r
}

;; asm -mattr=+avx512f,+avx512vl
; foundation:
;   vpsrlq $47, %ymm2, %ymm2
;   vpxor %ymm2, %ymm1, %ymm1
;   vpxor %ymm1, %ymm0, %ymm0
;   retq
;; has (?s)vpxor.*vpxor
;; lacks vpand
