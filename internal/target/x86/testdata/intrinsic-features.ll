; With AVX-512 but without VAES, AES has no form for the upper 16 registers.
define <2 x i64> @aes(<2 x i64> %x, <2 x i64> %key) {
  %high = call <2 x i64> asm "", "={xmm20},0"(<2 x i64> %x)
  %r = call <2 x i64> @llvm.x86.aesni.aesenc(<2 x i64> %high, <2 x i64> %key)
  ret <2 x i64> %r
}

;; asm -mcpu=skylake-avx512
; aes:
;   vmovaps %xmm0, %xmm20
;   vmovaps %xmm20, %xmm0
;   vaesenc %xmm1, %xmm0, %xmm0
;   retq
;; lacks aesenc.*xmm20

;; error -mcpu=skylake-avx512 -mattr=-aes
; <stdin>:4:3: the intrinsic llvm.x86.aesni.aesenc needs aes, which this function's CPU and target features lack
;; has aesenc needs aes
