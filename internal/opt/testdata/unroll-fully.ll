; A loop of three iterations becomes straight code.
define void @count(ptr %x) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %to = getelementptr inbounds i64, ptr %x, i64 %i
  store i64 %i, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 3
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; ir -passes=unroll-tiny
; define void @count(ptr %x) {
; entry:
;   store i64 0, ptr %x, align 8
;   %to = getelementptr inbounds i8, ptr %x, i64 8
;   store i64 1, ptr %to, align 8
;   %to.1 = getelementptr inbounds i8, ptr %x, i64 16
;   store i64 2, ptr %to.1, align 8
;   ret void
; }
;; lacks phi
