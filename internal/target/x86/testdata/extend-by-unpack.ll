; SSE2 extends by interleaving: with zeros, or with the lanes themselves and then a shift.
define <8 x i32> @zero(<8 x i16> %x) {
  %r = zext <8 x i16> %x to <8 x i32>
  ret <8 x i32> %r
}
define <4 x i32> @sign(<4 x i16> %x) {
  %r = sext <4 x i16> %x to <4 x i32>
  ret <4 x i32> %r
}

;; asm
; zero:
;   movaps %xmm0, %xmm2
;   xorps %xmm1, %xmm1
;   punpcklwd %xmm1, %xmm0
;   punpckhwd %xmm1, %xmm2
;   movaps %xmm2, %xmm1
;   retq
; sign:
;   punpcklwd %xmm0, %xmm0
;   psrad $16, %xmm0
;   retq
;; has punpckhwd
;; has psrad
