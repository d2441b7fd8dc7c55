; Without errno, a logarithm still needs a vector form.
declare float @logf(float)

define void @logarithms(ptr %x, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds float, ptr %x, i64 %i
  %old = load float, ptr %at
  %new = call float @logf(float %old)
  store float %new, ptr %at
  %next = add nuw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; Once the call is inlined, the order of the sum is in the way.
define float @square(float %x) noinline {
  %r = fmul float %x, %x
  ret float %r
}

define float @norm(ptr %x, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %new, %loop ]
  %at = getelementptr inbounds float, ptr %x, i64 %i
  %element = load float, ptr %at
  %term = call float @square(float %element)
  %new = fadd float %sum, %term
  %next = add nuw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret float %new
}

;; explain -mcpu=haswell | grep ^@|try
; @logarithms, loop %loop at line 7: scalar
;   try: -fno-math-errno and -vector-library=LIBMVEC; or -ffast-math (fast in IR)
; @norm, loop %loop at line 29: scalar
;   try: static always_inline on square and -ffast-math (reassoc in IR)
;; has try: -fno-math-errno and -vector-library=LIBMVEC; or -ffast-math
;; has try: static always_inline on square and -ffast-math
