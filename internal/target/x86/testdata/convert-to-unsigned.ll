; Before AVX-512, an unsigned conversion is two signed ones, and takes no branch.
define <8 x i32> @f(<8 x float> %x) {
  %r = fptoui <8 x float> %x to <8 x i32>
  ret <8 x i32> %r
}

;; asm -mcpu=haswell
; f:
;   vcvttps2dq %ymm0, %ymm1
;   vsubps .LCPI0_0(%rip), %ymm0, %ymm0
;   vcvttps2dq %ymm0, %ymm0
;   vpsrad $31, %ymm1, %ymm2
;   vpand %ymm2, %ymm0, %ymm0
;   vpor %ymm0, %ymm1, %ymm0
;   retq
;; has vcvttps2dq

;; asm -mcpu=skylake-avx512
; f:
;   vcvttps2udq %ymm0, %ymm0
;   retq
;; has vcvttps2udq
