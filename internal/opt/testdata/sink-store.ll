; A sum that lives in memory becomes a phi, and is stored once after the loop.
define void @total(ptr noalias %sum, ptr %x, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr i32, ptr %x, i64 %i
  %v = load i32, ptr %from
  %old = load i32, ptr %sum
  %new = add i32 %old, %v
  store i32 %new, ptr %sum
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; ir -passes=hoist
; define void @total(ptr noalias %sum, ptr %x, i64 %n) {
; entry:
;   %v0 = load i32, ptr %sum, align 4
;   br label %loop
; loop:
;   %v1 = phi i32 [ %v0, %entry ], [ %new, %loop ]
;   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
;   %from = getelementptr [4 x i8], ptr %x, i64 %i
;   %v = load i32, ptr %from, align 4
;   %new = add i32 %v1, %v
;   %next = add nuw nsw i64 %i, 1
;   %done = icmp eq i64 %next, %n
;   br i1 %done, label %b2, label %loop
; exit:
;   ret void
; b2:
;   store i32 %new, ptr %sum, align 4
;   br label %exit
; }
;; has phi i32
