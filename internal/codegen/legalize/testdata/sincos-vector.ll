; The sine and the cosine of one vector share a call of the vector library, which stores both results.
define <2 x double> @f(<2 x double> %x) {
  %s = call <2 x double> @llvm.sin.v2f64(<2 x double> %x)
  %c = call <2 x double> @llvm.cos.v2f64(<2 x double> %x)
  %r = fadd <2 x double> %s, %c
  ret <2 x double> %r
}

;; asm -mtriple=aarch64-linux-gnu -vector-library=sleefgnuabi | grep \bbl\b
;   bl _ZGVnN2vl8l8_sincos
;; has _ZGVnN2vl8l8_sincos
