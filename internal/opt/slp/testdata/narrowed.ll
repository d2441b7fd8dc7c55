; Bytes that C computes on as int need only 16 bits here.
define void @f(ptr noalias %in, ptr noalias %out) {
  %x0.at = getelementptr inbounds i8, ptr %in, i64 0
  %x0 = load i8, ptr %x0.at
  %w0 = zext i8 %x0 to i32
  %p0 = mul i32 %w0, 3
  %s0 = lshr i32 %p0, 4
  %r0 = trunc i32 %s0 to i8
  %o0.at = getelementptr inbounds i8, ptr %out, i64 0
  store i8 %r0, ptr %o0.at
  %x1.at = getelementptr inbounds i8, ptr %in, i64 1
  %x1 = load i8, ptr %x1.at
  %w1 = zext i8 %x1 to i32
  %p1 = mul i32 %w1, 5
  %s1 = lshr i32 %p1, 4
  %r1 = trunc i32 %s1 to i8
  %o1.at = getelementptr inbounds i8, ptr %out, i64 1
  store i8 %r1, ptr %o1.at
  %x2.at = getelementptr inbounds i8, ptr %in, i64 2
  %x2 = load i8, ptr %x2.at
  %w2 = zext i8 %x2 to i32
  %p2 = mul i32 %w2, 7
  %s2 = lshr i32 %p2, 4
  %r2 = trunc i32 %s2 to i8
  %o2.at = getelementptr inbounds i8, ptr %out, i64 2
  store i8 %r2, ptr %o2.at
  %x3.at = getelementptr inbounds i8, ptr %in, i64 3
  %x3 = load i8, ptr %x3.at
  %w3 = zext i8 %x3 to i32
  %p3 = mul i32 %w3, 9
  %s3 = lshr i32 %p3, 4
  %r3 = trunc i32 %s3 to i8
  %o3.at = getelementptr inbounds i8, ptr %out, i64 3
  store i8 %r3, ptr %o3.at
  %x4.at = getelementptr inbounds i8, ptr %in, i64 4
  %x4 = load i8, ptr %x4.at
  %w4 = zext i8 %x4 to i32
  %p4 = mul i32 %w4, 11
  %s4 = lshr i32 %p4, 4
  %r4 = trunc i32 %s4 to i8
  %o4.at = getelementptr inbounds i8, ptr %out, i64 4
  store i8 %r4, ptr %o4.at
  %x5.at = getelementptr inbounds i8, ptr %in, i64 5
  %x5 = load i8, ptr %x5.at
  %w5 = zext i8 %x5 to i32
  %p5 = mul i32 %w5, 13
  %s5 = lshr i32 %p5, 4
  %r5 = trunc i32 %s5 to i8
  %o5.at = getelementptr inbounds i8, ptr %out, i64 5
  store i8 %r5, ptr %o5.at
  %x6.at = getelementptr inbounds i8, ptr %in, i64 6
  %x6 = load i8, ptr %x6.at
  %w6 = zext i8 %x6 to i32
  %p6 = mul i32 %w6, 15
  %s6 = lshr i32 %p6, 4
  %r6 = trunc i32 %s6 to i8
  %o6.at = getelementptr inbounds i8, ptr %out, i64 6
  store i8 %r6, ptr %o6.at
  %x7.at = getelementptr inbounds i8, ptr %in, i64 7
  %x7 = load i8, ptr %x7.at
  %w7 = zext i8 %x7 to i32
  %p7 = mul i32 %w7, 17
  %s7 = lshr i32 %p7, 4
  %r7 = trunc i32 %s7 to i8
  %o7.at = getelementptr inbounds i8, ptr %out, i64 7
  store i8 %r7, ptr %o7.at
  ret void
}

;; ir -mcpu=haswell -passes=slp-vectorize
; define void @f(ptr noalias %in, ptr noalias %out) {
; b0:
;   %x0 = load <8 x i8>, ptr %in, align 1
;   %r0 = zext <8 x i8> %x0 to <8 x i16>
;   %r0.1 = mul <8 x i16> %r0, <i16 3, i16 5, i16 7, i16 9, i16 11, i16 13, i16 15, i16 17>
;   %r0.2 = lshr <8 x i16> %r0.1, splat (i16 4)
;   %r0.3 = trunc <8 x i16> %r0.2 to <8 x i8>
;   store <8 x i8> %r0.3, ptr %out, align 1
;   ret void
; }
;; has mul <8 x i16>
;; lacks x i32> %

;; run -in=8 -out=8
