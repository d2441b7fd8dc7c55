; The input ends with its last even byte. One masked vector runs the whole loop, and must leave out the odd byte after
; that.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %even = shl nuw nsw i64 %i, 1
  %x.at = getelementptr inbounds i8, ptr %in, i64 %even
  %x = load i8, ptr %x.at
  %y = add i8 %x, 1
  %to = getelementptr inbounds i8, ptr %out, i64 %i
  store i8 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 16
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; ir -mcpu=icelake-server | quiet
;; lacks = load <32 x i8>
;; run -in=31
;; run -in=31 -force-vector-width=16
