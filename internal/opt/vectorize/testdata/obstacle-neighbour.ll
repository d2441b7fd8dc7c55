; Each iteration reads the byte that the one before stored half of.
define void @f(ptr noalias %in, ptr noalias %out, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i16, ptr %out, i64 %i
  %x = load i16, ptr %at
  %y = mul i16 %x, %x
  %to = getelementptr inbounds i8, ptr %at, i64 1
  store i16 %y, ptr %to, align 1
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; explain -mcpu=haswell | grep : scalar|^  [a-z-]
; @f, loop %loop at line 5: scalar
;   each iteration accesses memory that its neighbour stores to
;   at:  store i16 %y, ptr %to, align 1
;   and: %x = load i16, ptr %at
;; has neighbour
