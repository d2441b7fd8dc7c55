; What leaves the inner loop goes on out of the outer one.
define void @table(ptr %out, i32 %a, i64 %n) {
entry:
  br label %rows
rows:
  %r = phi i64 [ 0, %entry ], [ %r1, %next ]
  br label %columns
columns:
  %c = phi i64 [ 0, %rows ], [ %c1, %columns ]
  %square = mul i32 %a, %a
  %to = getelementptr [64 x i32], ptr %out, i64 %r, i64 %c
  store i32 %square, ptr %to
  %c1 = add i64 %c, 1
  %more = icmp ne i64 %c1, 64
  br i1 %more, label %columns, label %next
next:
  %r1 = add i64 %r, 1
  %again = icmp ne i64 %r1, %n
  br i1 %again, label %rows, label %exit
exit:
  ret void
}

;; ir -passes=hoist | grep phi|mul
;   %square = mul i32 %a, %a
;   %r = phi i64 [ 0, %entry ], [ %r1, %next ]
;   %c = phi i64 [ 0, %rows ], [ %c1, %columns ]
;; has (?s)mul.*phi.*phi
