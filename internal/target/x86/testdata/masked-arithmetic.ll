; A choice by a mask register folds into the instruction that computes the lanes, and one comparison masks the next.
define <16 x i32> @f(<16 x i32> %x, <16 x i32> %y, <16 x i32> %z) {
  %a = icmp slt <16 x i32> %x, %y
  %b = icmp ult <16 x i32> %y, %z
  %mask = and <16 x i1> %a, %b
  %sum = add <16 x i32> %y, %z
  %r = select <16 x i1> %mask, <16 x i32> %sum, <16 x i32> %x
  ret <16 x i32> %r
}

;; asm -mcpu=skylake-avx512
; f:
;   vpcmpd $1, %zmm1, %zmm0, %k1
;   vpcmpud $1, %zmm2, %zmm1, %k1 {%k1}
;   vpaddd %zmm2, %zmm1, %zmm0 {%k1}
;   retq
;; has vpaddd.*\{%k
;; lacks kand|blend
