; A rotation by whole bytes is a shuffle, unless there is an instruction for rotations.
define <8 x i32> @f(<8 x i32> %x) {
  %r = call <8 x i32> @llvm.fshl.v8i32(<8 x i32> %x, <8 x i32> %x, <8 x i32> splat (i32 8))
  ret <8 x i32> %r
}

;; asm -mcpu=haswell
; f:
;   vpshufb .LCPI0_0(%rip), %ymm0, %ymm0
;   retq
;; has vpshufb

;; asm -mcpu=skylake-avx512
; f:
;   vprold $8, %ymm0, %ymm0
;   retq
;; has vprold
