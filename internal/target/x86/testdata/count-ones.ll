; Without an instruction for it, pshufb counts the bits of each nibble.
define <4 x i64> @f(<4 x i64> %x) {
  %r = call <4 x i64> @llvm.ctpop.v4i64(<4 x i64> %x)
  ret <4 x i64> %r
}

;; asm -mcpu=haswell | grep pshufb|psadbw
;   vpshufb %ymm2, %ymm1, %ymm2
;   vpshufb %ymm0, %ymm1, %ymm0
;   vpsadbw %ymm1, %ymm0, %ymm0
;; has vpsadbw

;; asm -mcpu=icelake-server
; f:
;   vpopcntq %ymm0, %ymm0
;   retq
;; has vpopcntq
