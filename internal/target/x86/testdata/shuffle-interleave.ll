; Both halves of an interleaving share two unpacks.
define <16 x i32> @f(<8 x i32> %x, <8 x i32> %y) {
  %r = call <16 x i32> @llvm.vector.interleave2.v16i32(<8 x i32> %x, <8 x i32> %y)
  ret <16 x i32> %r
}

;; asm -mcpu=haswell
; f:
;   vpunpckldq %ymm1, %ymm0, %ymm2
;   vpunpckhdq %ymm1, %ymm0, %ymm0
;   vinsertf128 $1, %xmm0, %ymm2, %ymm1
;   vperm2f128 $49, %ymm0, %ymm2, %ymm0
;   vmovaps %ymm1, %ymm2
;   vmovaps %ymm0, %ymm1
;   vmovaps %ymm2, %ymm0
;   retq
;; has vpunpckhdq
