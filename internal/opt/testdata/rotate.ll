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
