; x[i+1] = x[i] * 3: the stored value reaches the next iteration in a phi, and only x[0] is loaded.
define void @powers(ptr %x, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr inbounds i32, ptr %x, i64 %i
  %v = load i32, ptr %from
  %w = mul i32 %v, 3
  %to = getelementptr inbounds i8, ptr %from, i64 4
  store i32 %w, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; ir -passes=forward-stores
; define void @powers(ptr %x, i64 %n) {
; entry:
;   br label %b1
; loop:
;   %v0 = phi i32 [ %w, %loop ], [ %v, %b1 ]
;   %i = phi i64 [ %next, %loop ], [ 0, %b1 ]
;   %from = getelementptr inbounds [4 x i8], ptr %x, i64 %i
;   %w = mul i32 %v0, 3
;   %to = getelementptr inbounds i8, ptr %from, i64 4
;   store i32 %w, ptr %to, align 4
;   %next = add nuw nsw i64 %i, 1
;   %done = icmp eq i64 %next, %n
;   br i1 %done, label %exit, label %loop
; exit:
;   ret void
; b1:
;   %v = load i32, ptr %x, align 4
;   br label %loop
; }
;; has phi i32
