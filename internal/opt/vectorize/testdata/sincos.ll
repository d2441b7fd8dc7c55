; A sine and a cosine of one number are one call of a library that has sincos.
define void @f(ptr noalias %in, ptr noalias %out, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds double, ptr %in, i64 %i
  %x = load double, ptr %x.at
  %both = call { double, double } @llvm.sincos.f64(double %x)
  %sin = extractvalue { double, double } %both, 0
  %cos = extractvalue { double, double } %both, 1
  %y = fmul double %sin, %cos
  %to = getelementptr inbounds double, ptr %out, i64 %i
  store double %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; asm -mtriple=aarch64-linux-gnu -vector-library=sleefgnuabi | quiet
;; has _ZGVnN2vl8l8_sincos
;; lacks _ZGVnN2v_(sin|cos)
