; A sum in memory that may lie among its terms is a plain sum behind a check, and no scan.
define void @f(ptr %in, ptr %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %in, i64 %i
  %x = load i32, ptr %x.at
  %old = load i32, ptr %out
  %sum = add i32 %old, %x
  store i32 %sum, ptr %out
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 61
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; explain -mcpu=haswell | grep ^  -
;   - a result in memory, which is stored after the vectors
;   - a sum
;   - a check at run time that its arrays do not overlap
;   - a masked tail
;; has stored after the vectors
;; has do not overlap
;; lacks scan

;; run -force-vector-width=8
