; The terms of a sum of floats are one vector, but are added in their order.
define void @f(ptr noalias %in, ptr noalias %out) {
  %x0.at = getelementptr inbounds float, ptr %in, i64 0
  %x0 = load float, ptr %x0.at
  %t0 = fdiv float 1.0, %x0
  %x1.at = getelementptr inbounds float, ptr %in, i64 1
  %x1 = load float, ptr %x1.at
  %t1 = fdiv float 1.0, %x1
  %x2.at = getelementptr inbounds float, ptr %in, i64 2
  %x2 = load float, ptr %x2.at
  %t2 = fdiv float 1.0, %x2
  %x3.at = getelementptr inbounds float, ptr %in, i64 3
  %x3 = load float, ptr %x3.at
  %t3 = fdiv float 1.0, %x3
  %x4.at = getelementptr inbounds float, ptr %in, i64 4
  %x4 = load float, ptr %x4.at
  %t4 = fdiv float 1.0, %x4
  %x5.at = getelementptr inbounds float, ptr %in, i64 5
  %x5 = load float, ptr %x5.at
  %t5 = fdiv float 1.0, %x5
  %x6.at = getelementptr inbounds float, ptr %in, i64 6
  %x6 = load float, ptr %x6.at
  %t6 = fdiv float 1.0, %x6
  %x7.at = getelementptr inbounds float, ptr %in, i64 7
  %x7 = load float, ptr %x7.at
  %t7 = fdiv float 1.0, %x7
  %s1 = fadd float %t0, %t1
  %s2 = fadd float %s1, %t2
  %s3 = fadd float %s2, %t3
  %s4 = fadd float %s3, %t4
  %s5 = fadd float %s4, %t5
  %s6 = fadd float %s5, %t6
  %s7 = fadd float %s6, %t7
  store float %s7, ptr %out
  ret void
}

;; ir -mcpu=haswell -passes=slp-vectorize | grep fdiv|fadd
;   %t0 = fdiv <8 x float> splat (float 1.000000e+00), %x0
;   %s1 = fadd float %t0.1, %t1
;   %s2 = fadd float %s1, %t2
;   %s3 = fadd float %s2, %t3
;   %s4 = fadd float %s3, %t4
;   %s5 = fadd float %s4, %t5
;   %s6 = fadd float %s5, %t6
;   %s7 = fadd float %s6, %t7
;; has fdiv <8 x float>
;; lacks vector.reduce
