; Without the rest of AVX-512, a table of truth is ordinary logic, and a shift by a constant an ordinary shift.
define <4 x i64> @foundation(<4 x i64> %a, <4 x i64> %b, <4 x i64> %c) {
  %s = call <4 x i64> @llvm.x86.avx2.psrli.q(<4 x i64> %c, i32 47)
  %r = call <4 x i64> @llvm.x86.avx512.pternlog.q.256(<4 x i64> %a, <4 x i64> %b, <4 x i64> %s, i32 150)
  ret <4 x i64> %r
}

; An instruction that works on each half by itself is done twice.
define void @halves(ptr %p, ptr %q) {
  %x = load <16 x float>, ptr %p
  %y = load <16 x float>, ptr %q
  %r = call <16 x float> @llvm.x86.avx512.max.ps.512(<16 x float> %x, <16 x float> %y, i32 4)
  store <16 x float> %r, ptr %p
  ret void
}

;; asm -mattr=+avx512f,+avx512vl
; foundation:
;   vpsrlq $47, %ymm2, %ymm2
;   vpxor %ymm2, %ymm1, %ymm1
;   vpxor %ymm1, %ymm0, %ymm0
;   retq
; halves:
;   vmovups (%rdi), %ymm0
;   vmovups 32(%rdi), %ymm1
;   vmaxps (%rsi), %ymm0, %ymm0
;   vmaxps 32(%rsi), %ymm1, %ymm1
;   vmovups %ymm0, (%rdi)
;   vmovups %ymm1, 32(%rdi)
;   vzeroupper
;   retq
;; has (?s)vpxor.*vpxor
;; lacks vpand
;; has (?s)vmaxps.*ymm.*vmaxps.*ymm
