; Memory is touched only where the seven lanes lie: in pieces of four, two and one.
define void @f(ptr %in, ptr %out) {
  %x = load <7 x i32>, ptr %in, align 1
  %r = add <7 x i32> %x, %x
  store <7 x i32> %r, ptr %out, align 1
  ret void
}

;; asm
; f:
;   movups (%rdi), %xmm0
;   movsd 16(%rdi), %xmm1
;   movd 24(%rdi), %xmm2
;   punpcklqdq %xmm2, %xmm1
;   paddd %xmm0, %xmm0
;   paddd %xmm1, %xmm1
;   movups %xmm0, (%rsi)
;   movsd %xmm1, 16(%rsi)
;   pshufd $14, %xmm1, %xmm0
;   movd %xmm0, %eax
;   movl %eax, 24(%rsi)
;   retq

;; run -in=28 -out=28
