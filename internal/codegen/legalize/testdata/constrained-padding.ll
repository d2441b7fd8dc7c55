; A fourth lane could raise an exception, so a constrained division computes exactly its three.
define <3 x float> @f(<3 x float> %x, <3 x float> %y) strictfp {
  %r = call <3 x float> @llvm.experimental.constrained.fdiv.v3f32(<3 x float> %x, <3 x float> %y, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  ret <3 x float> %r
}

;; asm | grep div
;   divss %xmm3, %xmm2
;   divss %xmm4, %xmm3
;   divss %xmm1, %xmm0
;; lacks divps

;; ir
; define <3 x float> @f(<3 x float> %x, <3 x float> %y) strictfp {
; b0:
;   %r = call <3 x float> @llvm.experimental.constrained.fdiv.v3f32(<3 x float> %x, <3 x float> %y, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
;   ret <3 x float> %r
; }
;; has constrained.fdiv
