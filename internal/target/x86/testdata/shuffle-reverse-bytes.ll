; AVX2 moves bytes only within 16, so reversing takes two steps. AVX-512 VBMI takes one.
define <32 x i8> @f(<32 x i8> %x) {
  %r = call <32 x i8> @llvm.vector.reverse.v32i8(<32 x i8> %x)
  ret <32 x i8> %r
}

;; asm -mcpu=haswell
; f:
;   vpermq $78, %ymm0, %ymm0
;   vpshufb .LCPI0_0(%rip), %ymm0, %ymm0
;   retq
;; has vpshufb
;; has vpermq

;; asm -mcpu=icelake-server
; f:
;   vmovups .LCPI0_0(%rip), %ymm1
;   vpermb %ymm0, %ymm1, %ymm0
;   retq
;; has vpermb
