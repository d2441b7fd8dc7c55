; With AVX2, each field of three is two blends and one shuffle, and so is putting the records together again.
define void @f(ptr %in, ptr %out) {
  %pixels = load <96 x i8>, ptr %in, align 1
  %planes = call { <32 x i8>, <32 x i8>, <32 x i8> } @llvm.vector.deinterleave3.v96i8(<96 x i8> %pixels)
  %r = extractvalue { <32 x i8>, <32 x i8>, <32 x i8> } %planes, 0
  %g = extractvalue { <32 x i8>, <32 x i8>, <32 x i8> } %planes, 1
  %b = extractvalue { <32 x i8>, <32 x i8>, <32 x i8> } %planes, 2
  %rg = add <32 x i8> %r, %g
  %gb = sub <32 x i8> %g, %b
  %br = xor <32 x i8> %b, %r
  %mixed = call <96 x i8> @llvm.vector.interleave3.v96i8(<32 x i8> %rg, <32 x i8> %gb, <32 x i8> %br)
  store <96 x i8> %mixed, ptr %out, align 1
  ret void
}

;; asm -mcpu=haswell | grep pshufb
;   vpshufb .LCPI0_2(%rip), %ymm4, %ymm4
;   vpshufb .LCPI0_4(%rip), %ymm7, %ymm7
;   vpshufb .LCPI0_5(%rip), %ymm0, %ymm0
;   vpshufb .LCPI0_6(%rip), %ymm1, %ymm1
;   vpshufb .LCPI0_7(%rip), %ymm3, %ymm3
;   vpshufb .LCPI0_8(%rip), %ymm0, %ymm0
;; lacks vpor

;; run
