; Shuffles that one instruction does, whatever their lanes are called.
define <8 x i16> @unpack(<8 x i16> %x, <8 x i16> %y) {
  %r = shufflevector <8 x i16> %x, <8 x i16> %y, <8 x i32> <i32 0, i32 1, i32 8, i32 9, i32 2, i32 3, i32 10, i32 11>
  ret <8 x i16> %r
}
define <4 x i32> @blend(<4 x i32> %x, <4 x i32> %y) {
  %r = shufflevector <4 x i32> %x, <4 x i32> %y, <4 x i32> <i32 0, i32 5, i32 6, i32 3>
  ret <4 x i32> %r
}
define <4 x i32> @align(<4 x i32> %x, <4 x i32> %y) {
  %r = shufflevector <4 x i32> %x, <4 x i32> %y, <4 x i32> <i32 1, i32 2, i32 3, i32 4>
  ret <4 x i32> %r
}
define <4 x i32> @shift(<4 x i32> %x) {
  %r = shufflevector <4 x i32> %x, <4 x i32> zeroinitializer, <4 x i32> <i32 1, i32 4, i32 3, i32 4>
  ret <4 x i32> %r
}

;; asm -mcpu=haswell
; unpack:
;   vpunpckldq %xmm1, %xmm0, %xmm0
;   retq
; blend:
;   vblendps $6, %xmm1, %xmm0, %xmm0
;   retq
; align:
;   vpalignr $4, %xmm0, %xmm1, %xmm0
;   retq
; shift:
;   vpsrlq $32, %xmm0, %xmm0
;   retq
;; has vpunpckldq
;; has vblendps
;; has vpalignr
;; has vpsrlq
