; A masked load keeps the other lanes with AVX-512. AVX clears them, so a blend follows.
define <8 x float> @f(ptr %p, <8 x i32> %n, <8 x float> %rest) {
  %mask = icmp sgt <8 x i32> %n, zeroinitializer
  %r = call <8 x float> @llvm.masked.load.v8f32.p0(ptr align 4 %p, <8 x i1> %mask, <8 x float> %rest)
  ret <8 x float> %r
}

;; asm -mcpu=haswell
; f:
;   vxorps %xmm2, %xmm2, %xmm2
;   vpcmpgtd %ymm2, %ymm0, %ymm0
;   vmaskmovps (%rdi), %ymm0, %ymm2
;   vblendvps %ymm0, %ymm2, %ymm1, %ymm0
;   retq
;; has vmaskmovps

;; asm -mcpu=skylake-avx512
; f:
;   vxorps %xmm2, %xmm2, %xmm2
;   vpcmpd $6, %ymm2, %ymm0, %k1
;   vmovdqu32 (%rdi), %ymm1 {%k1}
;   vmovaps %ymm1, %ymm0
;   retq
;; has \(%rdi\), %ymm\d+ \{%k1\}
