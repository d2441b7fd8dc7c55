; Without reassoc, a sum of floats must keep its order.
define void @f(ptr noalias %in, ptr noalias %out, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %s = phi float [ 0.0, %entry ], [ %s.next, %loop ]
  %x.at = getelementptr inbounds float, ptr %in, i64 %i
  %x = load float, ptr %x.at
  %s.next = fadd float %s, %x
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  store float %s.next, ptr %out
  ret void
}

;; explain -mcpu=haswell | grep : scalar|^  [a-z-]
; @f, loop %loop at line 5: scalar
;   it combines floating-point numbers in an order that vectors would change
;   at:  %s.next = fadd float %s, %x
;   try: -ffast-math (reassoc in IR)
;; has try: -ffast-math
