; clang spells these intrinsics as generic operations, each of which is one instruction or none.
define <2 x i64> @low_mask(i8 %bits, <2 x i64> %x) {
  %all = bitcast i8 %bits to <8 x i1>
  %two = shufflevector <8 x i1> %all, <8 x i1> poison, <2 x i32> <i32 0, i32 1>
  %r = select <2 x i1> %two, <2 x i64> %x, <2 x i64> zeroinitializer
  ret <2 x i64> %r
}

define i8 @padded_mask(<4 x i32> %x, <4 x i32> %y) {
  %four = icmp ne <4 x i32> %x, %y
  %all = shufflevector <4 x i1> %four, <4 x i1> zeroinitializer, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %r = bitcast <8 x i1> %all to i8
  ret i8 %r
}

define <16 x i8> @broadcast(ptr %p) {
  %x = load <1 x i8>, ptr %p
  %r = shufflevector <1 x i8> %x, <1 x i8> poison, <16 x i32> zeroinitializer
  ret <16 x i8> %r
}

define <4 x i32> @alone(i32 %x) {
  %r = insertelement <4 x i32> <i32 poison, i32 0, i32 0, i32 0>, i32 %x, i64 0
  ret <4 x i32> %r
}

define <2 x i64> @product(<2 x i64> %x, <2 x i64> %y) {
  %a = shl <2 x i64> %x, splat (i64 32)
  %b = ashr exact <2 x i64> %a, splat (i64 32)
  %c = shl <2 x i64> %y, splat (i64 32)
  %d = ashr exact <2 x i64> %c, splat (i64 32)
  %r = mul nsw <2 x i64> %b, %d
  ret <2 x i64> %r
}

;; asm -mcpu=icelake-client
; low_mask:
;   kmovb %edi, %k1
;   vmovdqu64 %xmm0, %xmm0 {%k1} {z}
;   retq
; padded_mask:
;   vpcmpd $4, %xmm1, %xmm0, %k1
;   kmovb .LCPI1_0(%rip), %k2
;   kandb %k2, %k1, %k1
;   kmovb %k1, %eax
;   retq
; broadcast:
;   vpbroadcastb (%rdi), %xmm0
;   retq
; alone:
;   vmovd %edi, %xmm0
;   retq
; product:
;   vpmuldq %xmm1, %xmm0, %xmm0
;   retq
;; has vpbroadcastb.\(%rdi\)
;; has vmovd.%edi
;; lacks pmovm2|pinsr|psll
