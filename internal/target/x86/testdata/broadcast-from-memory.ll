; A broadcast reads just its lane, and with AVX-512 it folds into its user.
define <8 x float> @f(<8 x float> %x, ptr %p) {
  %s = load float, ptr %p
  %v = insertelement <8 x float> poison, float %s, i64 0
  %all = shufflevector <8 x float> %v, <8 x float> poison, <8 x i32> zeroinitializer
  %r = fmul <8 x float> %x, %all
  ret <8 x float> %r
}

;; asm -mcpu=haswell
; f:
;   vpbroadcastd (%rdi), %ymm1
;   vmulps %ymm1, %ymm0, %ymm0
;   retq
;; has broadcast\w+\s+\(%rdi\)

;; asm -mcpu=skylake-avx512
; f:
;   vmulps (%rdi){1to8}, %ymm0, %ymm0
;   retq
;; has \{1to8\}
