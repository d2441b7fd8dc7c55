; Any odd number of fields is taken apart by blends, also where a field is wider than a register.
define void @f(ptr %in, ptr %out) {
  %records = load <160 x i16>, ptr %in, align 1
  %fields = call { <32 x i16>, <32 x i16>, <32 x i16>, <32 x i16>, <32 x i16> } @llvm.vector.deinterleave5.v160i16(<160 x i16> %records)
  %a = extractvalue { <32 x i16>, <32 x i16>, <32 x i16>, <32 x i16>, <32 x i16> } %fields, 1
  %b = extractvalue { <32 x i16>, <32 x i16>, <32 x i16>, <32 x i16>, <32 x i16> } %fields, 4
  %sum = add <32 x i16> %a, %b
  %joined = call <160 x i16> @llvm.vector.interleave5.v160i16(<32 x i16> %b, <32 x i16> %sum, <32 x i16> %a, <32 x i16> zeroinitializer, <32 x i16> %sum)
  store <160 x i16> %joined, ptr %out, align 1
  ret void
}

;; asm -mcpu=haswell | quiet
;; has vpblendw
;; run -in=320 -out=320
