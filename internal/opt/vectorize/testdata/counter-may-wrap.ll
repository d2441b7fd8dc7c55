; An unsigned 32-bit index could wrap, which is checked ahead of the loop.
define void @f(ptr %out, i32 %start, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %k = phi i32 [ %start, %entry ], [ %k.next, %loop ]
  %index = zext i32 %k to i64
  %to = getelementptr inbounds i32, ptr %out, i64 %index
  store i32 0, ptr %to
  %k.next = add i32 %k, 1
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; explain -mcpu=haswell -force-vector-width=8 | grep wrap
;   - a check that a narrow counter does not wrap
;; has does not wrap
