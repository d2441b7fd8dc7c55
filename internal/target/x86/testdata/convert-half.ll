; F16C converts halves as it loads and stores them.
define void @f(ptr %p) {
  %h = load <8 x half>, ptr %p
  %x = fpext <8 x half> %h to <8 x float>
  %y = fmul <8 x float> %x, %x
  %r = fptrunc <8 x float> %y to <8 x half>
  store <8 x half> %r, ptr %p
  ret void
}

;; asm -mcpu=haswell
; f:
;   vcvtph2ps (%rdi), %ymm0
;   vmulps %ymm0, %ymm0, %ymm0
;   vcvtps2ph $4, %ymm0, (%rdi)
;   vzeroupper
;   retq
;; has vcvtph2ps\s+\(%rdi\)
;; has vcvtps2ph.*\(%rdi\)
