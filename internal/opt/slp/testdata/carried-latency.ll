; A vector multiplication takes ten cycles here, and each iteration would wait for it. So the state stays scalar.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %s0 = phi i32 [ 0, %entry ], [ %n0, %loop ]
  %s1 = phi i32 [ 1, %entry ], [ %n1, %loop ]
  %s2 = phi i32 [ 2, %entry ], [ %n2, %loop ]
  %s3 = phi i32 [ 3, %entry ], [ %n3, %loop ]
  %i0 = add nuw nsw i64 %i, 0
  %x0.at = getelementptr inbounds i32, ptr %in, i64 %i0
  %x0 = load i32, ptr %x0.at
  %m0 = mul i32 %s0, 40503
  %n0 = add i32 %m0, %x0
  %i1 = add nuw nsw i64 %i, 1
  %x1.at = getelementptr inbounds i32, ptr %in, i64 %i1
  %x1 = load i32, ptr %x1.at
  %m1 = mul i32 %s1, 40503
  %n1 = add i32 %m1, %x1
  %i2 = add nuw nsw i64 %i, 2
  %x2.at = getelementptr inbounds i32, ptr %in, i64 %i2
  %x2 = load i32, ptr %x2.at
  %m2 = mul i32 %s2, 40503
  %n2 = add i32 %m2, %x2
  %i3 = add nuw nsw i64 %i, 3
  %x3.at = getelementptr inbounds i32, ptr %in, i64 %i3
  %x3 = load i32, ptr %x3.at
  %m3 = mul i32 %s3, 40503
  %n3 = add i32 %m3, %x3
  %next = add nuw nsw i64 %i, 4
  %done = icmp eq i64 %next, 80
  br i1 %done, label %exit, label %loop
exit:
  %o0.at = getelementptr inbounds i32, ptr %out, i64 0
  store i32 %n0, ptr %o0.at
  %o1.at = getelementptr inbounds i32, ptr %out, i64 1
  store i32 %n1, ptr %o1.at
  %o2.at = getelementptr inbounds i32, ptr %out, i64 2
  store i32 %n2, ptr %o2.at
  %o3.at = getelementptr inbounds i32, ptr %out, i64 3
  store i32 %n3, ptr %o3.at
  ret void
}

;; ir -mcpu=haswell -passes=slp-vectorize | quiet
;; lacks phi <
