; A widening product of shuffled doublewords neither extends nor clears them.
define void @f(ptr %in, ptr %out) {
  %a = load <4 x i32>, ptr %in, align 1
  %second = getelementptr i8, ptr %in, i64 64
  %b = load <4 x i32>, ptr %second, align 1
  %even = shufflevector <4 x i32> %a, <4 x i32> poison, <2 x i32> <i32 0, i32 2>
  %odd = shufflevector <4 x i32> %b, <4 x i32> poison, <2 x i32> <i32 1, i32 3>
  %x = sext <2 x i32> %even to <2 x i64>
  %y = sext <2 x i32> %odd to <2 x i64>
  %signed = mul <2 x i64> %x, %y
  %masked = and <4 x i32> %a, <i32 0, i32 -1, i32 0, i32 -1>
  %swapped = shufflevector <4 x i32> %masked, <4 x i32> poison, <4 x i32> <i32 1, i32 0, i32 3, i32 2>
  %high = bitcast <4 x i32> %swapped to <2 x i64>
  %whole = bitcast <4 x i32> %b to <2 x i64>
  %low = and <2 x i64> %whole, splat (i64 4294967295)
  %unsigned = mul <2 x i64> %high, %low
  %to0 = getelementptr i8, ptr %out, i64 0
  store <2 x i64> %signed, ptr %to0, align 1
  %to1 = getelementptr i8, ptr %out, i64 32
  store <2 x i64> %unsigned, ptr %to1, align 1
  ret void
}

;; asm -mcpu=haswell | quiet
;; has pmuldq
;; has pmuludq
;; lacks pmov[sz]x|pand|psllq

;; run
