; A gather keeps its 32-bit indices, and its address mode scales them.
define <8 x float> @f(ptr %p, <8 x i32> %i) {
  %at = getelementptr inbounds float, ptr %p, <8 x i32> %i
  %r = call <8 x float> @llvm.masked.gather.v8f32.v8p0(<8 x ptr> align 4 %at, <8 x i1> splat (i1 true), <8 x float> poison)
  ret <8 x float> %r
}

;; asm -mcpu=haswell
; f:
;   vxorps %xmm1, %xmm1, %xmm1
;   vpcmpeqd %ymm2, %ymm2, %ymm2
;   vpgatherdd %ymm2, (%rdi,%ymm0,4), %ymm1
;   vmovaps %ymm1, %ymm0
;   retq
;; has vpgatherdd.*\(%rdi,%ymm\d+,4\)
