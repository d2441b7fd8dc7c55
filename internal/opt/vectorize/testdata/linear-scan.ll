; The steps of a linear generator are a scan, whose factors and terms are constants.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %h = phi i32 [ 7, %entry ], [ %h.next, %loop ]
  %scaled = mul i32 %h, 1664525
  %h.next = add i32 %scaled, 1013904223
  %h.next.to = getelementptr inbounds i32, ptr %out, i64 %i
  store i32 %h.next, ptr %h.next.to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 61
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; explain -mcpu=haswell | grep linear
;   - a scan of a linear recurrence
;; has a scan of a linear recurrence

;; run -force-vector-width=8
