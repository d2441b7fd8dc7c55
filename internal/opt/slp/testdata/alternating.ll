; Additions and subtractions alternate, some operands are exchanged, and one array is read out of order.
define void @f(ptr noalias %in, ptr noalias %out) {
  %x0.at = getelementptr inbounds i32, ptr %in, i64 1
  %x0 = load i32, ptr %x0.at
  %y0.at = getelementptr inbounds i32, ptr %in, i64 4
  %y0 = load i32, ptr %y0.at
  %r0 = add i32 %y0, %x0
  %o0.at = getelementptr inbounds i32, ptr %out, i64 0
  store i32 %r0, ptr %o0.at
  %x1.at = getelementptr inbounds i32, ptr %in, i64 0
  %x1 = load i32, ptr %x1.at
  %y1.at = getelementptr inbounds i32, ptr %in, i64 5
  %y1 = load i32, ptr %y1.at
  %r1 = sub i32 %x1, %y1
  %o1.at = getelementptr inbounds i32, ptr %out, i64 1
  store i32 %r1, ptr %o1.at
  %x2.at = getelementptr inbounds i32, ptr %in, i64 3
  %x2 = load i32, ptr %x2.at
  %y2.at = getelementptr inbounds i32, ptr %in, i64 6
  %y2 = load i32, ptr %y2.at
  %r2 = add i32 %y2, %x2
  %o2.at = getelementptr inbounds i32, ptr %out, i64 2
  store i32 %r2, ptr %o2.at
  %x3.at = getelementptr inbounds i32, ptr %in, i64 2
  %x3 = load i32, ptr %x3.at
  %y3.at = getelementptr inbounds i32, ptr %in, i64 7
  %y3 = load i32, ptr %y3.at
  %r3 = sub i32 %x3, %y3
  %o3.at = getelementptr inbounds i32, ptr %out, i64 3
  store i32 %r3, ptr %o3.at
  ret void
}

;; ir -mcpu=haswell -passes=slp-vectorize
; define void @f(ptr noalias %in, ptr noalias %out) {
; b0:
;   %x0.at = getelementptr inbounds i8, ptr %in, i64 4
;   %x0 = getelementptr i8, ptr %x0.at, i64 -4
;   %x0.1 = load <4 x i32>, ptr %x0, align 4
;   %y0.at = shufflevector <4 x i32> %x0.1, <4 x i32> undef, <4 x i32> <i32 1, i32 0, i32 3, i32 2>
;   %y0.at.1 = getelementptr inbounds i8, ptr %in, i64 16
;   %y0 = load <4 x i32>, ptr %y0.at.1, align 4
;   %r0 = add <4 x i32> %y0.at, %y0
;   %r0.1 = sub <4 x i32> %y0.at, %y0
;   %r0.2 = shufflevector <4 x i32> %r0, <4 x i32> %r0.1, <4 x i32> <i32 0, i32 5, i32 2, i32 7>
;   store <4 x i32> %r0.2, ptr %out, align 4
;   ret void
; }
;; has store <4 x i32>
;; lacks load i32

;; explain -mcpu=haswell
; @f, straight-line code at line 9: vectorized
;   as <4 x i32>, from adjacent stores, its price is 5.2 against 8.9
;   - alternating operations
;   - exchanged operands
;   - permuted loads
;; has straight-line code at line \d+: vectorized

;; run -in=32 -out=16
