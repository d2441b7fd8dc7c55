; NEON flushes denormals, so it adds floats only where the flags allow that.
target triple = "armv7-linux-gnueabihf"

define <2 x float> @exact(<2 x float> %a, <2 x float> %b) {
  %sum = fadd <2 x float> %a, %b
  ret <2 x float> %sum
}

define <2 x float> @loose(<2 x float> %a, <2 x float> %b) {
  %sum = fadd reassoc afn <2 x float> %a, %b
  ret <2 x float> %sum
}

;; asm | grep vadd|:$
; exact:
;   vadd.f32 s4, s4, s5
;   vadd.f32 s0, s1, s3
; loose:
;   vadd.f32 d0, d0, d1
;; has vadd.f32 s
;; has vadd.f32 d
