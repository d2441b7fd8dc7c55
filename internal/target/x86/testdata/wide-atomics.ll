; Atomics of 16 bytes use cmpxchg16b, or where there is AVX an aligned move, or where there is neither libatomic.
define i128 @get(ptr %p) {
  %x = load atomic i128, ptr %p acquire, align 16
  ret i128 %x
}

define void @set(ptr %p, i128 %x) {
  store atomic i128 %x, ptr %p seq_cst, align 16
  ret void
}

;; asm -mcpu=nehalem | grep cmpxchg
;   lock cmpxchg16b (%rdi)
;   lock cmpxchg16b (%rdi)
;; has (?s)lock cmpxchg16b.*lock cmpxchg16b

;; asm -mcpu=haswell
; get:
;   vmovdqa (%rdi), %xmm0
;   vmovq %xmm0, %rax
;   vpextrq $1, %xmm0, %rdx
;   retq
; set:
;   vmovq %rsi, %xmm0
;   vpinsrq $1, %rdx, %xmm0, %xmm0
;   vmovdqa %xmm0, (%rdi)
;   mfence
;   retq
;; has vmovdqa.*\n.*mfence

;; asm -mcpu=x86-64 | grep atomic
;   callq __atomic_load_16@PLT
;   callq __atomic_store_16@PLT
;; has __atomic_load_16
