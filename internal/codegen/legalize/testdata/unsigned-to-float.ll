; Without an unsigned conversion, each half of the integer goes into the fraction of a power of two.
define void @f(ptr %in, ptr %out) {
  %x = load <2 x i64>, ptr %in, align 1
  %r = uitofp <2 x i64> %x to <2 x double>
  store <2 x double> %r, ptr %out, align 1
  ret void
}

;; asm
; f:
;   movups (%rdi), %xmm0
;   movups .LCPI0_0(%rip), %xmm1
;   pand %xmm0, %xmm1
;   por .LCPI0_1(%rip), %xmm1
;   psrlq $32, %xmm0
;   por .LCPI0_2(%rip), %xmm0
;   subpd .LCPI0_3(%rip), %xmm0
;   addpd %xmm1, %xmm0
;   movups %xmm0, (%rsi)
;   retq
;; lacks cvt

;; run
