; The terms of a sum of integers are one vector.
define void @f(ptr noalias %in, ptr noalias %out) {
  %x0.at = getelementptr inbounds i32, ptr %in, i64 0
  %x0 = load i32, ptr %x0.at
  %t0 = mul i32 %x0, %x0
  %x1.at = getelementptr inbounds i32, ptr %in, i64 1
  %x1 = load i32, ptr %x1.at
  %t1 = mul i32 %x1, %x1
  %x2.at = getelementptr inbounds i32, ptr %in, i64 2
  %x2 = load i32, ptr %x2.at
  %t2 = mul i32 %x2, %x2
  %x3.at = getelementptr inbounds i32, ptr %in, i64 3
  %x3 = load i32, ptr %x3.at
  %t3 = mul i32 %x3, %x3
  %x4.at = getelementptr inbounds i32, ptr %in, i64 4
  %x4 = load i32, ptr %x4.at
  %t4 = mul i32 %x4, %x4
  %x5.at = getelementptr inbounds i32, ptr %in, i64 5
  %x5 = load i32, ptr %x5.at
  %t5 = mul i32 %x5, %x5
  %x6.at = getelementptr inbounds i32, ptr %in, i64 6
  %x6 = load i32, ptr %x6.at
  %t6 = mul i32 %x6, %x6
  %x7.at = getelementptr inbounds i32, ptr %in, i64 7
  %x7 = load i32, ptr %x7.at
  %t7 = mul i32 %x7, %x7
  %s1 = add i32 %t0, %t1
  %s2 = add i32 %s1, %t2
  %s3 = add i32 %s2, %t3
  %s4 = add i32 %s3, %t4
  %s5 = add i32 %s4, %t5
  %s6 = add i32 %s5, %t6
  %s7 = add i32 %s6, %t7
  store i32 %s7, ptr %out
  ret void
}

;; ir -mtriple=aarch64-linux-gnu -passes=slp-vectorize
; define void @f(ptr noalias %in, ptr noalias %out) {
; b0:
;   %x0 = load <8 x i32>, ptr %in, align 4
;   %t0 = mul <8 x i32> %x0, %x0
;   %s7 = call i32 @llvm.vector.reduce.add.v8i32(<8 x i32> %t0)
;   store i32 %s7, ptr %out, align 4
;   ret void
; }
;; has vector.reduce.add

;; run -in=32 -out=4
