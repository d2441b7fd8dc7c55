; A second counter runs down by 3 from a loaded start.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  %start = load i32, ptr %in
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %k = phi i32 [ %start, %entry ], [ %k.next, %loop ]
  %to = getelementptr inbounds i32, ptr %out, i64 %i
  store i32 %k, ptr %to
  %k.next = add i32 %k, -3
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 61
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; ir -mcpu=haswell -force-vector-width=8 | quiet
;; has i32 0, i32 -3, i32 -6
;; run -force-vector-width=8
