; An SVE load extends its lanes itself.
target triple = "aarch64-linux-gnu"

define <vscale x 4 x i32> @f(ptr %p) {
  %bytes = load <vscale x 4 x i8>, ptr %p
  %wide = sext <vscale x 4 x i8> %bytes to <vscale x 4 x i32>
  ret <vscale x 4 x i32> %wide
}

;; asm -mcpu=neoverse-v2
; f:
;   ptrue p0.s
;   ld1sb {z0.s}, p0/z, [x0]
;   ret
;; has ld1sb
;; lacks sxtb
