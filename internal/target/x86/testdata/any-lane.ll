; Whether any lane is set is a test of the signs, or of the mask register itself.
define i1 @f(<32 x i8> %x, <32 x i8> %y) {
  %equal = icmp eq <32 x i8> %x, %y
  %r = call i1 @llvm.vector.reduce.or.v32i1(<32 x i1> %equal)
  ret i1 %r
}

;; asm -mcpu=haswell
; f:
;   vpcmpeqb %ymm1, %ymm0, %ymm0
;   vpmovmskb %ymm0, %eax
;   testl %eax, %eax
;   setne %al
;   vzeroupper
;   retq
;; has vpmovmskb

;; asm -mcpu=skylake-avx512
; f:
;   vpcmpb $0, %ymm1, %ymm0, %k1
;   kortestd %k1, %k1
;   setne %al
;   vzeroupper
;   retq
;; has kortestd
