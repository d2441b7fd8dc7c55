; A store of fewer than 16 bytes is one of a whole register, whose other lanes are off.
define void @f(ptr %p, <8 x i8> %x) {
  %mask = icmp ne <8 x i8> %x, zeroinitializer
  call void @llvm.masked.store.v8i8.p0(<8 x i8> %x, ptr align 1 %p, <8 x i1> %mask)
  ret void
}

;; asm -mcpu=skylake-avx512
; f:
;   vptestmb %xmm0, %xmm0, %k1
;   kmovw .LCPI0_0(%rip), %k2
;   kandw %k2, %k1, %k1
;   vmovdqu8 %xmm0, (%rdi) {%k1}
;   retq
;; has vmovdqu8
