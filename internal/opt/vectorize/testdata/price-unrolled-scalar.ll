; SSE2 has no gather or scatter, so vectors would only add shuffles to the scalar loop, as that is emitted: unrolled.
define void @f(ptr noalias %in, ptr noalias %out, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = mul nuw nsw i64 %i, 11
  %place = mul nuw nsw i64 %i, 13
  %x.at = getelementptr inbounds i32, ptr %in, i64 %from
  %x = load i32, ptr %x.at
  %y = add i32 %x, 9
  %to = getelementptr inbounds i32, ptr %out, i64 %place
  store i32 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; explain | grep : scalar|faster
; @f, loop %loop at line 5: scalar
;   vectors would be no faster
;; has would be no faster
