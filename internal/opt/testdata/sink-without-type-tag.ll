; The word at %out stays in memory: its untagged load sees the float store, though its own store is tagged as an int.
define void @f(ptr %in, ptr %out) {
entry:
  %zero = call i64 asm "", "=r,0"(i64 0)
  %same = getelementptr i8, ptr %out, i64 %zero
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  store i32 %i, ptr %out, !tbaa !3
  store float 2.0, ptr %same, !tbaa !4
  %bits = load i32, ptr %out
  %more = xor i32 %sum, %bits
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 5
  br i1 %done, label %exit, label %loop
exit:
  store i32 %more, ptr %out
  ret void
}

!0 = !{!"types"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
;; run -passes=hoist
