; Intrinsics join the instructions around them, as the names in arm_neon.h promise.
target triple = "aarch64-linux-gnu"

define <4 x float> @by_lane(<4 x float> %sum, <4 x float> %x, <4 x float> %y) {
  %lane = shufflevector <4 x float> %y, <4 x float> poison, <4 x i32> splat (i32 3)
  %r = call <4 x float> @llvm.fma.v4f32(<4 x float> %lane, <4 x float> %x, <4 x float> %sum)
  ret <4 x float> %r
}

define <8 x i16> @rounding_shift_and_add(<8 x i16> %sum, <8 x i16> %x) {
  %shifted = call <8 x i16> @llvm.aarch64.neon.urshl.v8i16(<8 x i16> %x, <8 x i16> splat (i16 -3))
  %r = add <8 x i16> %shifted, %sum
  ret <8 x i16> %r
}

define <16 x i8> @narrow_into_upper_half(<8 x i8> %low, <8 x i16> %x) {
  %high = call <8 x i8> @llvm.aarch64.neon.sqrshrun.v8i8(<8 x i16> %x, i32 6)
  %r = shufflevector <8 x i8> %low, <8 x i8> %high, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7,
    i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  ret <16 x i8> %r
}

define <16 x i8> @upper_polynomials(<2 x i64> %x, <2 x i64> %y) "target-features"="+aes" {
  %a = extractelement <2 x i64> %x, i64 1
  %b = extractelement <2 x i64> %y, i64 1
  %r = call <16 x i8> @llvm.aarch64.neon.pmull64(i64 %a, i64 %b)
  ret <16 x i8> %r
}

define <4 x i32> @choice(<4 x i32> %mask, <4 x i32> %x, <4 x i32> %y) {
  %then = and <4 x i32> %x, %mask
  %inverse = xor <4 x i32> %mask, splat (i32 -1)
  %else = and <4 x i32> %inverse, %y
  %r = or <4 x i32> %else, %then
  ret <4 x i32> %r
}

;; asm
; by_lane:
;   fmla v0.4s, v1.4s, v2.s[3]
;   ret
; rounding_shift_and_add:
;   ursra v0.8h, v1.8h, #3
;   ret
; narrow_into_upper_half:
;   sqrshrun2 v0.16b, v1.8h, #6
;   ret
; upper_polynomials:
;   pmull2 v0.1q, v0.2d, v1.2d
;   ret
; choice:
;   bsl v0.16b, v1.16b, v2.16b
;   ret
;; has fmla.*\.s\[3\]
;; has ursra
;; has sqrshrun2
;; has pmull2
;; has bsl
