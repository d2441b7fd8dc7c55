; Whether any lane matches is a maximum across the comparison, and gathers no bits.
target triple = "aarch64-linux-gnu"

define i1 @f(<16 x i8> %a, <16 x i8> %b) {
  %same = icmp eq <16 x i8> %a, %b
  %any = call i1 @llvm.vector.reduce.or.v16i1(<16 x i1> %same)
  ret i1 %any
}

;; asm
; f:
;   cmeq v0.16b, v0.16b, v1.16b
;   umaxv s0, v0.4s
;   fmov w8, s0
;   cmp w8, #0
;   csinc w0, wzr, wzr, eq
;   ret
;; has umaxv
;; lacks addv
