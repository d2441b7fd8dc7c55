; The inner loop's store sinks to a new block on its way out. That block is in the outer loop, whose load must stay.
@total = global i32 0

define void @f(ptr %in, ptr noalias %out) {
entry:
  br label %rows
rows:
  %r = phi i64 [ 0, %entry ], [ %r1, %next ]
  %start = load i32, ptr @total
  %to = getelementptr i32, ptr %out, i64 %r
  store i32 %start, ptr %to
  br label %columns
columns:
  %c = phi i32 [ 0, %rows ], [ %c1, %columns ]
  %old = load i32, ptr @total
  %new = add i32 %old, %c
  store i32 %new, ptr @total
  %c1 = add i32 %c, 1
  %more = icmp ne i32 %c1, 5
  br i1 %more, label %columns, label %next
next:
  %r1 = add i64 %r, 1
  %again = icmp ne i64 %r1, 6
  br i1 %again, label %rows, label %exit
exit:
  store i32 0, ptr @total
  ret void
}

;; ir -passes=hoist
; define void @f(ptr %in, ptr noalias %out) {
; entry:
;   br label %rows
; rows:
;   %r = phi i64 [ 0, %entry ], [ %r1, %next ]
;   %start = load i32, ptr @total, align 4
;   %to = getelementptr [4 x i8], ptr %out, i64 %r
;   store i32 %start, ptr %to, align 4
;   %v0 = load i32, ptr @total, align 4
;   br label %columns
; columns:
;   %v1 = phi i32 [ %v0, %rows ], [ %new, %columns ]
;   %c = phi i32 [ 0, %rows ], [ %c1, %columns ]
;   %new = add i32 %v1, %c
;   %c1 = add i32 %c, 1
;   %more = icmp ne i32 %c1, 5
;   br i1 %more, label %columns, label %b2
; next:
;   %r1 = add i64 %r, 1
;   %again = icmp ne i64 %r1, 6
;   br i1 %again, label %rows, label %exit
; exit:
;   store i32 0, ptr @total, align 4
;   ret void
; b2:
;   store i32 %new, ptr @total, align 4
;   br label %next
; }

;; run -passes=hoist
