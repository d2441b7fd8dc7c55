; A mask is widened by doubling its lanes, so only one instruction crosses between the halves of a register.
define void @f(ptr %in, ptr %out) {
  %tags = load <8 x i32>, ptr %in, align 1
  %chosen = icmp sgt <8 x i32> %tags, zeroinitializer
  %rest = getelementptr i8, ptr %in, i64 32
  %x = load <8 x i64>, ptr %rest, align 1
  %y = select <8 x i1> %chosen, <8 x i64> %x, <8 x i64> zeroinitializer
  store <8 x i64> %y, ptr %out, align 1
  %bytes = load <32 x i8>, ptr %rest, align 1
  %odd = icmp slt <32 x i8> %bytes, splat (i8 7)
  %words = sext <32 x i1> %odd to <32 x i16>
  %after = getelementptr i8, ptr %out, i64 64
  store <32 x i16> %words, ptr %after, align 1
  ret void
}

;; asm -mcpu=haswell | quiet
;; has vpermq
;; lacks vpmovsx|vextract
;; run
