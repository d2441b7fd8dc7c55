; x[i/2] is one load and a shuffle, and reads nothing past the last element.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %half = lshr i64 %i, 1
  %x.at = getelementptr inbounds i32, ptr %in, i64 %half
  %x = load i32, ptr %x.at
  %x.to = getelementptr inbounds i32, ptr %out, i64 %i
  store i32 %x, ptr %x.to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 61
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; asm -mcpu=haswell | quiet
;; has vperm
;; lacks gather

;; run -in=124 -force-vector-width=8
