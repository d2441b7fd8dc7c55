; A sum in strict order runs lane by lane, and the divisions before it in vectors.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %s = phi float [ 0.0, %entry ], [ %s.next, %loop ]
  %c.at = getelementptr inbounds i8, ptr %in, i64 %i
  %c = load i8, ptr %c.at
  %odd = or i8 %c, 1
  %x = sitofp i8 %odd to float
  %q = fdiv float 1.0, %x
  %r = fdiv float %q, %x
  %s.next = fadd float %s, %r
  %s.next.to = getelementptr inbounds float, ptr %out, i64 %i
  store float %s.next, ptr %s.next.to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 251
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; asm -mcpu=haswell | quiet
;; has vdivps

;; run -out=1024 -force-vector-width=8
