; A test at the top moves to the bottom, and a copy of it guards the loop.
define void @clear(ptr %x, i64 %n) {
entry:
  br label %test
test:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i64 %i, %n
  br i1 %more, label %body, label %exit
body:
  %to = getelementptr i32, ptr %x, i64 %i
  store i32 0, ptr %to
  %next = add nsw i64 %i, 1
  br label %test
exit:
  ret void
}

;; ir -passes=rotate-loops
; define void @clear(ptr %x, i64 %n) {
; entry:
;   %more = icmp sgt i64 %n, 0
;   br i1 %more, label %test, label %exit
; test:
;   %v0 = phi i64 [ 0, %entry ], [ %next, %test ]
;   %to = getelementptr [4 x i8], ptr %x, i64 %v0
;   store i32 0, ptr %to, align 4
;   %next = add nsw i64 %v0, 1
;   %more.1 = icmp slt i64 %next, %n
;   br i1 %more.1, label %test, label %exit
; exit:
;   ret void
; }
