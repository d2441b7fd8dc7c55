; The C library's exp may set errno, unlike the intrinsic.
define void @f(ptr noalias %in, ptr noalias %out, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds double, ptr %in, i64 %i
  %x = load double, ptr %x.at
  %y = call double @exp(double %x)
  %to = getelementptr inbounds double, ptr %out, i64 %i
  store double %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

declare double @exp(double)

;; explain -mcpu=haswell | grep : scalar|^  [a-z-]
; @f, loop %loop at line 5: scalar
;   it calls a math function that may set errno
;   at:  %y = call double @exp(double %x)
;   try: -fno-math-errno and -vector-library=LIBMVEC; or -ffast-math (fast in IR)
;; has errno
