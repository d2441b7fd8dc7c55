; Three arms write one element, and the last updates it. The load moves ahead of the stores, which become one, with no
; mask.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %join ]
  %x.at = getelementptr inbounds i8, ptr %in, i64 %i
  %x = load i8, ptr %x.at
  %to = getelementptr inbounds i8, ptr %out, i64 %i
  %low = icmp slt i8 %x, -40
  br i1 %low, label %first, label %others
first:
  store i8 1, ptr %to
  br label %join
others:
  %high = icmp sgt i8 %x, 40
  br i1 %high, label %second, label %third
second:
  store i8 %x, ptr %to
  br label %join
third:
  %old = load i8, ptr %to
  %new = add i8 %old, 5
  store i8 %new, ptr %to
  br label %join
join:
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 256
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; ir -mcpu=haswell -force-vector-width=8 | quiet
;; has store <8 x i8>
;; lacks masked
;; run -force-vector-width=8
