; An extension whose result fills two registers extends each half straight from memory.
define void @f(ptr %in, ptr %out) {
  %x = load <16 x i16>, ptr %in, align 1
  %r = sext <16 x i16> %x to <16 x i32>
  store <16 x i32> %r, ptr %out, align 1
  ret void
}

;; asm -mcpu=haswell
; f:
;   vpmovsxwd (%rdi), %ymm0
;   vpmovsxwd 16(%rdi), %ymm1
;   vmovups %ymm0, (%rsi)
;   vmovups %ymm1, 32(%rsi)
;   vzeroupper
;   retq
;; has vpmovsxwd 16\(
;; lacks vextract

;; run
