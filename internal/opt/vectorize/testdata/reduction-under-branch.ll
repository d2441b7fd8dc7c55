; A maximum of only the odd elements. The other lanes keep what they had.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %join ]
  %s = phi i32 [ 0, %entry ], [ %s.next, %join ]
  %x.at = getelementptr inbounds i32, ptr %in, i64 %i
  %x = load i32, ptr %x.at
  %odd = trunc i32 %x to i1
  br i1 %odd, label %take, label %join
take:
  %larger = call i32 @llvm.smax.i32(i32 %s, i32 %x)
  br label %join
join:
  %s.next = phi i32 [ %larger, %take ], [ %s, %loop ]
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 61
  br i1 %done, label %exit, label %loop
exit:
  store i32 %s.next, ptr %out
  ret void
}

;; explain -mcpu=haswell -force-vector-width=8 | grep reduction
;   - a reduction by smax
;; has by smax

;; run -force-vector-width=8
