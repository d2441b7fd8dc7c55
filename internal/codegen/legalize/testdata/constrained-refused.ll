; A fused multiply-add of bfloats would be rounded twice.
define bfloat @f(bfloat %x) strictfp {
  %r = call bfloat @llvm.experimental.constrained.fma.bf16(bfloat %x, bfloat %x, bfloat %x, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  ret bfloat %r
}

;; error
; <stdin>:3:3: constrained fma on bfloat is not supported on this target
;; has constrained fma on bfloat
