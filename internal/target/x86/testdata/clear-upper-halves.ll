; vzeroupper comes before a call that takes no wide vector, and not before a return that gives one.
declare void @g()
define <8 x float> @f(ptr %p) {
  store <8 x float> splat (float 1.0), ptr %p
  call void @g()
  %r = load <8 x float>, ptr %p
  ret <8 x float> %r
}

;; asm -mcpu=haswell
; f:
;   pushq %rbx
;   vmovups .LCPI1_0(%rip), %ymm0
;   vmovups %ymm0, (%rdi)
;   movq %rdi, %rbx
;   vzeroupper
;   callq g@PLT
;   vmovups (%rbx), %ymm0
;   popq %rbx
;   retq
;; has vzeroupper\s+callq
