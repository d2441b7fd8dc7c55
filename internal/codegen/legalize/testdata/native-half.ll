; Where the CPU computes on half, nothing goes through float.
define void @f(ptr %in, ptr %out) {
  %a = load <8 x i16>, ptr %in, align 1
  %second = getelementptr i8, ptr %in, i64 64
  %b = load <8 x i16>, ptr %second, align 1
  %x = sitofp <8 x i16> %a to <8 x half>
  %small = and <8 x i16> %b, splat (i16 63)
  %odd = or <8 x i16> %small, splat (i16 1)
  %y = uitofp <8 x i16> %odd to <8 x half>
  %quotient = fdiv <8 x half> %x, %y
  %root = call <8 x half> @llvm.sqrt.v8f16(<8 x half> %y)
  %fused = call <8 x half> @llvm.fma.v8f16(<8 x half> %root, <8 x half> %y, <8 x half> %y)
  %whole = call <8 x half> @llvm.floor.v8f16(<8 x half> %fused)
  %less = fcmp olt <8 x half> %quotient, %whole
  %chosen = select <8 x i1> %less, <8 x half> %whole, <8 x half> %root
  %words = fptosi <8 x half> %chosen to <8 x i16>
  %first = extractelement <8 x half> %root, i32 0
  %square = fmul half %first, %first
  %sum = fadd half %square, %first
  %to0 = getelementptr i8, ptr %out, i64 0
  store <8 x half> %quotient, ptr %to0, align 1
  %to1 = getelementptr i8, ptr %out, i64 32
  store <8 x i16> %words, ptr %to1, align 1
  %to2 = getelementptr i8, ptr %out, i64 64
  store half %sum, ptr %to2, align 1
  ret void
}

;; asm -mcpu=sapphirerapids | quiet
;; has vdivph
;; has vfmadd\d+ph
;; has vcmpph
;; has vaddsh
;; lacks cvtph2ps

;; asm -mtriple=aarch64-linux-gnu -mcpu=neoverse-n1 | quiet
;; has fdiv v\d+.8h
;; has fadd h
;; lacks fcvtl

;; run
