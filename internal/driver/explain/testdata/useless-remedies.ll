; Under -ffast-math this running sum would still be stored where it says, so that is not advised.
define void @scan(ptr %x, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %new, %loop ]
  %at = getelementptr inbounds float, ptr %x, i64 %i
  %term = load float, ptr %at
  %new = fadd float %sum, %term
  %place = fptosi float %new to i64
  %to = getelementptr inbounds float, ptr %x, i64 %place
  store float %new, ptr %to
  %next = add nuw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; With restrict, two iterations of a histogram may still meet.
define void @histogram(ptr %counts, ptr %x, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr inbounds i64, ptr %x, i64 %i
  %index = load i64, ptr %from
  %at = getelementptr inbounds i64, ptr %counts, i64 %index
  %old = load i64, ptr %at
  %new = add i64 %old, 1
  store i64 %new, ptr %at
  %next = add nuw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; A function without a body cannot be inlined.
declare i32 @elsewhere(i64)

define void @calls(ptr %x, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i32, ptr %x, i64 %i
  %new = call i32 @elsewhere(i64 %i)
  store i32 %new, ptr %at
  %next = add nuw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; explain -mcpu=haswell | grep ^@|^  [a-z]
; @scan, loop %loop at line 5: scalar
;   it combines floating-point numbers in an order that vectors would change
;   at:  %new = fadd float %sum, %term
; @histogram, loop %loop at line 25: scalar
;   two iterations may access the same element, through indices that depend on data
;   at:  store i64 %new, ptr %at
;   and: %old = load i64, ptr %at
; @calls, loop %loop at line 46: scalar
;   it calls a function
;   at:  %new = call i32 @elsewhere(i64 %i)
;; has (?s)(> scalar .*){3}
;; lacks try:
