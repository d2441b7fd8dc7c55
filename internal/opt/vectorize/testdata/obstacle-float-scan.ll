; A running product of floats whose every step is stored.
define void @f(ptr noalias %in, ptr noalias %out, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %s = phi float [ 1.0, %entry ], [ %s.next, %loop ]
  %x.at = getelementptr inbounds float, ptr %in, i64 %i
  %x = load float, ptr %x.at
  %s.next = fmul fast float %s, %x
  %to = getelementptr inbounds float, ptr %out, i64 %i
  store float %s.next, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; explain -mcpu=haswell | grep : scalar|^  [a-z-]
; @f, loop %loop at line 5: scalar
;   it uses each step of a reduction that is not on integers
;   at:  %s.next = fmul fast float %s, %x
;; has not on integers
