; An address that takes a multiplication in each iteration becomes a pointer that steps.
define void @column(ptr %x, i64 %stride, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %index = mul nsw i64 %i, %stride
  %to = getelementptr inbounds i32, ptr %x, i64 %index
  store i32 0, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; ir -passes=reduce-strength
; define void @column(ptr %x, i64 %stride, i64 %n) {
; entry:
;   %v0 = shl i64 %stride, 2
;   br label %loop
; loop:
;   %v1 = phi ptr [ %x, %entry ], [ %v2, %loop ]
;   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
;   store i32 0, ptr %v1, align 4
;   %next = add nuw nsw i64 %i, 1
;   %done = icmp eq i64 %next, %n
;   %v2 = getelementptr i8, ptr %v1, i64 %v0
;   br i1 %done, label %exit, label %loop
; exit:
;   ret void
; }
;; has phi ptr
