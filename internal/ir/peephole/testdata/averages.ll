; Averages of bytes stay in bytes, whatever their sign and rounding.
define void @f(ptr %in, ptr %out) {
  %a = load <16 x i8>, ptr %in, align 1
  %second = getelementptr i8, ptr %in, i64 64
  %b = load <16 x i8>, ptr %second, align 1
  %za = zext <16 x i8> %a to <16 x i16>
  %zb = zext <16 x i8> %b to <16 x i16>
  %sa = sext <16 x i8> %a to <16 x i16>
  %sb = sext <16 x i8> %b to <16 x i16>
  %unsigned = add <16 x i16> %za, %zb
  %signed = add <16 x i16> %sa, %sb
  %more = add <16 x i16> %signed, splat (i16 1)
  %h0 = lshr <16 x i16> %unsigned, splat (i16 1)
  %h1 = lshr <16 x i16> %more, splat (i16 1)
  %h2 = ashr <16 x i16> %signed, splat (i16 1)
  %h3 = sdiv <16 x i16> %signed, splat (i16 2)
  %r0 = trunc <16 x i16> %h0 to <16 x i8>
  %to0 = getelementptr i8, ptr %out, i64 0
  store <16 x i8> %r0, ptr %to0, align 1
  %r1 = trunc <16 x i16> %h1 to <16 x i8>
  %to1 = getelementptr i8, ptr %out, i64 32
  store <16 x i8> %r1, ptr %to1, align 1
  %r2 = trunc <16 x i16> %h2 to <16 x i8>
  %to2 = getelementptr i8, ptr %out, i64 64
  store <16 x i8> %r2, ptr %to2, align 1
  %r3 = trunc <16 x i16> %h3 to <16 x i8>
  %to3 = getelementptr i8, ptr %out, i64 96
  store <16 x i8> %r3, ptr %to3, align 1
  ret void
}

;; asm -mcpu=haswell | quiet
;; has pavgb
;; lacks pmov[sz]x

;; asm -mtriple=aarch64-linux-gnu | quiet
;; has uhadd
;; has srhadd
;; has shadd
;; lacks addl

;; asm -mtriple=armv7-linux-gnueabihf -mcpu=cortex-a15 | quiet
;; has vhadd.u8

;; run
