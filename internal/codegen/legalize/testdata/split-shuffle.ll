; Each register of a shuffle's result is made from just the registers that it needs. These are only exchanged.
define void @f(ptr %in, ptr %out) {
  %x = load <8 x i32>, ptr %in, align 1
  %r = shufflevector <8 x i32> %x, <8 x i32> poison, <8 x i32> <i32 4, i32 5, i32 6, i32 7, i32 0, i32 1, i32 2, i32 3>
  store <8 x i32> %r, ptr %out, align 1
  ret void
}

;; asm
; f:
;   movups (%rdi), %xmm0
;   movups 16(%rdi), %xmm1
;   movups %xmm1, (%rsi)
;   movups %xmm0, 16(%rsi)
;   retq
;; lacks shuf|unpck

;; run
