; By LLVM's rules nothing may be read beyond an object, so in printed IR a search of unknown memory stays scalar.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %x.at = getelementptr inbounds i8, ptr %in, i64 %i
  %x = load i8, ptr %x.at
  %found = icmp ult i8 %x, 3
  br i1 %found, label %exit, label %latch
latch:
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 256
  br i1 %done, label %exit, label %loop
exit:
  store i64 %i, ptr %out
  ret void
}

;; ir -mcpu=haswell | quiet
;; lacks x i8>
