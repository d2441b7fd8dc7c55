; SSE has no shift by a count for each lane. It multiplies by the float that has the count as its exponent.
define <4 x i32> @f(<4 x i32> %x, <4 x i32> %n) {
  %r = shl <4 x i32> %x, %n
  ret <4 x i32> %r
}

;; asm -mcpu=x86-64-v2
; f:
;   pslld $23, %xmm1
;   paddd .LCPI0_0(%rip), %xmm1
;   cvttps2dq %xmm1, %xmm1
;   pmulld %xmm1, %xmm0
;   retq
;; has cvttps2dq
