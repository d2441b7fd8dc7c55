; Six lanes read and write six elements, and no more.
define void @f(ptr noalias %in, ptr noalias %out) {
  %x0.at = getelementptr inbounds i32, ptr %in, i64 0
  %x0 = load i32, ptr %x0.at
  %p0 = mul i32 %x0, %x0
  %q0 = xor i32 %p0, 5
  %r0 = sub i32 %q0, %x0
  %o0.at = getelementptr inbounds i32, ptr %out, i64 0
  store i32 %r0, ptr %o0.at
  %x1.at = getelementptr inbounds i32, ptr %in, i64 1
  %x1 = load i32, ptr %x1.at
  %p1 = mul i32 %x1, %x1
  %q1 = xor i32 %p1, 6
  %r1 = sub i32 %q1, %x1
  %o1.at = getelementptr inbounds i32, ptr %out, i64 1
  store i32 %r1, ptr %o1.at
  %x2.at = getelementptr inbounds i32, ptr %in, i64 2
  %x2 = load i32, ptr %x2.at
  %p2 = mul i32 %x2, %x2
  %q2 = xor i32 %p2, 7
  %r2 = sub i32 %q2, %x2
  %o2.at = getelementptr inbounds i32, ptr %out, i64 2
  store i32 %r2, ptr %o2.at
  %x3.at = getelementptr inbounds i32, ptr %in, i64 3
  %x3 = load i32, ptr %x3.at
  %p3 = mul i32 %x3, %x3
  %q3 = xor i32 %p3, 8
  %r3 = sub i32 %q3, %x3
  %o3.at = getelementptr inbounds i32, ptr %out, i64 3
  store i32 %r3, ptr %o3.at
  %x4.at = getelementptr inbounds i32, ptr %in, i64 4
  %x4 = load i32, ptr %x4.at
  %p4 = mul i32 %x4, %x4
  %q4 = xor i32 %p4, 9
  %r4 = sub i32 %q4, %x4
  %o4.at = getelementptr inbounds i32, ptr %out, i64 4
  store i32 %r4, ptr %o4.at
  %x5.at = getelementptr inbounds i32, ptr %in, i64 5
  %x5 = load i32, ptr %x5.at
  %p5 = mul i32 %x5, %x5
  %q5 = xor i32 %p5, 10
  %r5 = sub i32 %q5, %x5
  %o5.at = getelementptr inbounds i32, ptr %out, i64 5
  store i32 %r5, ptr %o5.at
  ret void
}

;; ir -mcpu=haswell -passes=slp-vectorize
; define void @f(ptr noalias %in, ptr noalias %out) {
; b0:
;   %x0 = load <6 x i32>, ptr %in, align 4
;   %p0 = mul <6 x i32> %x0, %x0
;   %q0 = xor <6 x i32> %p0, <i32 5, i32 6, i32 7, i32 8, i32 9, i32 10>
;   %r0 = sub <6 x i32> %q0, %x0
;   store <6 x i32> %r0, ptr %out, align 4
;   ret void
; }
;; has load <6 x i32>
;; has store <6 x i32>

;; run -in=24 -out=24
