; The lanes of a scalable vector cannot be handed to the C library one by one.
define <vscale x 2 x double> @f(<vscale x 2 x double> %x) {
  %r = call <vscale x 2 x double> @llvm.tan.nxv2f64(<vscale x 2 x double> %x)
  ret <vscale x 2 x double> %r
}

;; error -mtriple=aarch64-linux-gnu -mattr=+sve
; <stdin>:3:3: tan on the scalable type <vscale x 2 x double> needs a -vector-library that has it, since its lanes cannot be taken one by one
;; has vector-library
