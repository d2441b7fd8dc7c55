; Any bitwise function of three vectors is one vpternlog.
define <16 x i32> @f(<16 x i32> %a, <16 x i32> %b, <16 x i32> %c) {
  %either = or <16 x i32> %a, %b
  %both = and <16 x i32> %a, %b
  %with = and <16 x i32> %either, %c
  %r = or <16 x i32> %both, %with
  ret <16 x i32> %r
}

;; asm -mcpu=skylake-avx512
; f:
;   vpternlogd $232, %zmm2, %zmm1, %zmm0
;   retq
;; has vpternlogd\s+\$232
;; lacks vpand|vpor
