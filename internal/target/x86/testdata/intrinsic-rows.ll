; An intrinsic is a row like any other: it folds a load, takes a mask from a select, and has a price.
define <16 x i8> @load(<16 x i8> %x, ptr %p) {
  %y = load <16 x i8>, ptr %p, align 1
  %r = call <16 x i8> @llvm.x86.ssse3.pshuf.b.128(<16 x i8> %x, <16 x i8> %y)
  ret <16 x i8> %r
}

define <16 x i32> @mask(<16 x i32> %a, <16 x i32> %b, <16 x i32> %c, <16 x i32> %d) {
  %m = icmp slt <16 x i32> %c, %d
  %t = call <16 x i32> @llvm.x86.avx512.pternlog.d.512(<16 x i32> %a, <16 x i32> %b, <16 x i32> %c, i32 150)
  %r = select <16 x i1> %m, <16 x i32> %t, <16 x i32> %a
  ret <16 x i32> %r
}

; The encoding has no room for both a rounding mode and an address.
define <16 x float> @round(<16 x float> %x, ptr %p) {
  %y = load <16 x float>, ptr %p
  %r = call <16 x float> @llvm.x86.avx512.add.ps.512(<16 x float> %x, <16 x float> %y, i32 11)
  ret <16 x float> %r
}

; A test sets the flags for the user of its result.
define i32 @flags(<2 x i64> %x, i32 %a, i32 %b) {
  %z = call i32 @llvm.x86.sse41.ptestz(<2 x i64> %x, <2 x i64> %x)
  %any = icmp eq i32 %z, 0
  %r = select i1 %any, i32 %a, i32 %b
  ret i32 %r
}

;; asm -mcpu=icelake-client
; load:
;   vpshufb (%rdi), %xmm0, %xmm0
;   retq
; mask:
;   vpcmpd $1, %zmm3, %zmm2, %k1
;   vpternlogd $150, %zmm2, %zmm1, %zmm0 {%k1}
;   retq
; round:
;   vmovups (%rdi), %zmm1
;   vaddps {rz-sae}, %zmm1, %zmm0, %zmm0
;   retq
; flags:
;   vptest %xmm0, %xmm0
;   cmovnel %edi, %esi
;   movq %rsi, %rax
;   retq
;; has vpshufb.\(%rdi\)
;; has vpternlogd.*%zmm0 \{%k1\}
;; has vaddps.\{rz-sae\}, %zmm
;; lacks set

;; cost -mcpu=icelake-client | grep pshuf
;         1.00       7    5  %r = call <16 x i8> @llvm.x86.ssse3.pshuf.b.128(<16 x i8> %x, <16 x i8> %y)
;                               vpshufb (%rdi), %xmm0, %xmm0

;; error -mcpu=x86-64
; <stdin>:4:3: the intrinsic llvm.x86.ssse3.pshuf.b.128 needs ssse3, which this function's CPU and target features lack
;; has pshuf.b.128 needs ssse3
