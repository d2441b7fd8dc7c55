; A small counted loop gets a loop of four iterations at once ahead of it.
define void @count(ptr %x, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %to = getelementptr inbounds i64, ptr %x, i64 %i
  store i64 %i, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; ir -passes=unroll | grep :$|store|br
; entry:
;   br label %b2
; loop:
;   store i64 %i, ptr %to, align 8
;   br i1 %done, label %exit, label %loop
; exit:
; b0:
;   br label %loop
; b2:
;   br i1 %v5, label %b6, label %b0
; b6:
;   store i64 %v7, ptr %to.1, align 8
;   store i64 %done.1, ptr %to.2, align 8
;   store i64 %done.2, ptr %to.3, align 8
;   store i64 %done.3, ptr %to.4, align 8
;   br i1 %done.5, label %b6, label %b0
