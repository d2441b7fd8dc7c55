; A compressing store compresses in a register, since the form that writes memory is very slow on Zen 4.
define void @f(<16 x i32> %x, ptr %p) {
  %mask = icmp sgt <16 x i32> %x, zeroinitializer
  call void @llvm.masked.compressstore.v16i32(<16 x i32> %x, ptr %p, <16 x i1> %mask)
  ret void
}

;; asm -mcpu=znver4
; f:
;   vxorps %xmm1, %xmm1, %xmm1
;   vpcmpd $6, %zmm1, %zmm0, %k1
;   kmovw %k1, %eax
;   movzwl %ax, %eax
;   popcntl %eax, %eax
;   cmpl $16, %eax
;   movl $16, %ecx
;   cmovael %ecx, %eax
;   movq $-1, %rcx
;   bzhiq %rax, %rcx, %rax
;   kmovw %eax, %k2
;   vpcompressd %zmm0, %zmm0 {%k1} {z}
;   vmovdqu32 %zmm0, (%rdi) {%k2}
;   vzeroupper
;   retq
;; has vpcompressd\s+%zmm\d+, %zmm

;; asm -mcpu=haswell | grep pext|perm|j
;   pextq %rax, %r8, %rax
;   vpermd %ymm0, %ymm3, %ymm0
;   pextq %rax, %r8, %rax
;   vpermd %ymm1, %ymm0, %ymm0
;; has vpermd
