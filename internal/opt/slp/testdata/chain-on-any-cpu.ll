; Four lanes of state are stirred in one register, as one chain of dependent instructions. That pays on Sandy Bridge. Code for
; any x86-64 keeps them scalar, since on some such CPUs the chain takes twice as long.
define void @stir(ptr %state, i64 %n) {
entry:
  %p0 = getelementptr inbounds i32, ptr %state, i64 0
  %s0 = load i32, ptr %p0
  %p1 = getelementptr inbounds i32, ptr %state, i64 1
  %s1 = load i32, ptr %p1
  %p2 = getelementptr inbounds i32, ptr %state, i64 2
  %s2 = load i32, ptr %p2
  %p3 = getelementptr inbounds i32, ptr %state, i64 3
  %s3 = load i32, ptr %p3
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x0 = phi i32 [ %s0, %entry ], [ %d0, %loop ]
  %x1 = phi i32 [ %s1, %entry ], [ %d1, %loop ]
  %x2 = phi i32 [ %s2, %entry ], [ %d2, %loop ]
  %x3 = phi i32 [ %s3, %entry ], [ %d3, %loop ]
  %a0 = add i32 %x0, 12345
  %a1 = add i32 %x1, 12345
  %a2 = add i32 %x2, 12345
  %a3 = add i32 %x3, 12345
  %b0 = call i32 @llvm.fshl.i32(i32 %a0, i32 %a0, i32 7)
  %b1 = call i32 @llvm.fshl.i32(i32 %a1, i32 %a1, i32 7)
  %b2 = call i32 @llvm.fshl.i32(i32 %a2, i32 %a2, i32 7)
  %b3 = call i32 @llvm.fshl.i32(i32 %a3, i32 %a3, i32 7)
  %c0 = add i32 %b0, %x0
  %c1 = add i32 %b1, %x1
  %c2 = add i32 %b2, %x2
  %c3 = add i32 %b3, %x3
  %d0 = xor i32 %c0, 999
  %d1 = xor i32 %c1, 999
  %d2 = xor i32 %c2, 999
  %d3 = xor i32 %c3, 999
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  store i32 %d0, ptr %p0
  store i32 %d1, ptr %p1
  store i32 %d2, ptr %p2
  store i32 %d3, ptr %p3
  ret void
}
;; ir -mcpu=sandybridge | quiet
;; has phi <4 x i32>
;; ir -mcpu=x86-64 | quiet
;; lacks phi <4 x i32>
