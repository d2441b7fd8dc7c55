; The registers of a wide vector are added lane by lane, so that only one is reduced.
define i32 @f(<16 x i32> %x) {
  %r = call i32 @llvm.vector.reduce.add.v16i32(<16 x i32> %x)
  ret i32 %r
}

;; asm -mtriple=aarch64-linux-gnu
; f:
;   add v0.4s, v0.4s, v2.4s
;   add v1.4s, v1.4s, v3.4s
;   add v0.4s, v0.4s, v1.4s
;   addv s0, v0.4s
;   fmov w0, s0
;   ret
;; has addv
;; lacks (?s)addv.*addv
