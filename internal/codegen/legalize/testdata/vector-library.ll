; A vector that is wider than the library's takes a call for each half. A narrower one is repeated to fill it.
define <8 x double> @wide(<8 x double> %x) {
  %r = call <8 x double> @llvm.log.v8f64(<8 x double> %x)
  ret <8 x double> %r
}

define <2 x float> @narrow(<2 x float> %x) {
  %r = call <2 x float> @llvm.exp.v2f32(<2 x float> %x)
  ret <2 x float> %r
}

;; asm -mcpu=haswell -vector-library=LIBMVEC | grep call
;   callq _ZGVdN4v_log@PLT
;   callq _ZGVdN4v_log@PLT
;   callq _ZGVbN4v_expf@PLT
;; has _ZGVdN4v_log
;; has _ZGVbN4v_expf
