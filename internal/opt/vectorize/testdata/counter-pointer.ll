; Pointers that step are counters too, and one is used after the loop.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = phi ptr [ %in, %entry ], [ %from.next, %loop ]
  %to = phi ptr [ %out, %entry ], [ %to.next, %loop ]
  %x = load i8, ptr %from
  store i8 %x, ptr %to
  %from.next = getelementptr inbounds i8, ptr %from, i64 1
  %to.next = getelementptr inbounds i8, ptr %to, i64 1
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 61
  br i1 %done, label %exit, label %loop
exit:
  store i8 0, ptr %to.next
  ret void
}

;; ir -mcpu=haswell -force-vector-width=8 | quiet
;; has load <8 x i8>
;; run -force-vector-width=8
