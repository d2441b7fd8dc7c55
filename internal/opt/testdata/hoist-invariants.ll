; An invariant load, and the arithmetic on it, move ahead of the loop.
define void @fill(ptr noalias %out, ptr %scale, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %s = load i32, ptr %scale
  %square = mul i32 %s, %s
  %to = getelementptr i32, ptr %out, i64 %i
  store i32 %square, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; ir -passes=hoist
; define void @fill(ptr noalias %out, ptr %scale, i64 %n) {
; entry:
;   %s = load i32, ptr %scale, align 4
;   %square = mul i32 %s, %s
;   br label %loop
; loop:
;   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
;   %to = getelementptr [4 x i8], ptr %out, i64 %i
;   store i32 %square, ptr %to, align 4
;   %next = add nuw nsw i64 %i, 1
;   %done = icmp eq i64 %next, %n
;   br i1 %done, label %exit, label %loop
; exit:
;   ret void
; }
