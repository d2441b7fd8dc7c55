; A bounds check of a counter has a count. The vector loop stops before it, and the scalar loop takes that exit.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  %byte = load i8, ptr %in
  %low = and i8 %byte, 31
  %some = zext i8 %low to i64
  %n = add i64 %some, 29
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %inside = icmp ult i64 %i, %n
  br i1 %inside, label %latch, label %exit
latch:
  %x.at = getelementptr inbounds i32, ptr %in, i64 %i
  %x = load i32, ptr %x.at
  %to = getelementptr inbounds i32, ptr %out, i64 %i
  store i32 %x, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 64
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; ir -mcpu=haswell -force-vector-width=8 | quiet
;; has load <8 x i32>
;; explain -mcpu=haswell -force-vector-width=8 | quiet
;; lacks depends on data
;; run -force-vector-width=8
