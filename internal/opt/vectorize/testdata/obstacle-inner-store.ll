; The lanes of an outer loop would change the order of its inner loop's stores.
define void @f(ptr %out, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  br label %inner
inner:
  %k = phi i64 [ 0, %loop ], [ %k.next, %inner ]
  %row = getelementptr inbounds [16 x i32], ptr %out, i64 %k
  %to = getelementptr inbounds i32, ptr %row, i64 %i
  store i32 0, ptr %to
  %k.next = add nuw nsw i64 %k, 1
  %last = icmp eq i64 %k.next, %n
  br i1 %last, label %latch, label %inner
latch:
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; explain -mcpu=haswell -force-vector-width=8 | grep inner loop
;   its inner loop stores
;; has its inner loop stores
