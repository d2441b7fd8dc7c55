; Lanes of 4 bits are unpacked and packed a whole vector at a time.
define void @f(ptr %in, ptr %out) {
  %a = load <32 x i4>, ptr %in, align 1
  %second = getelementptr i8, ptr %in, i64 64
  %b = load <32 x i4>, ptr %second, align 1
  %sum = add <32 x i4> %a, %b
  %bytes = sext <32 x i4> %a to <32 x i8>
  %pairs = bitcast <32 x i4> %sum to <64 x i2>
  %twice = add <64 x i2> %pairs, %pairs
  %to0 = getelementptr i8, ptr %out, i64 0
  store <32 x i4> %sum, ptr %to0, align 1
  %to1 = getelementptr i8, ptr %out, i64 32
  store <32 x i8> %bytes, ptr %to1, align 1
  %to2 = getelementptr i8, ptr %out, i64 64
  store <64 x i2> %twice, ptr %to2, align 1
  ret void
}

;; asm -mcpu=haswell | quiet
;; lacks pinsr|pextr

;; asm -mtriple=aarch64-linux-gnu | quiet
;; lacks umov|ubfx

;; run
