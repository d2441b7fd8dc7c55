; The bits of a word are gathered from masks.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %word = phi i64 [ 0, %entry ], [ %word.next, %loop ]
  %x.at = getelementptr inbounds i32, ptr %in, i64 %i
  %x = load i32, ptr %x.at
  %above = icmp sgt i32 %x, 0
  %one = zext i1 %above to i64
  %bit = shl nuw i64 %one, %i
  %word.next = or i64 %word, %bit
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 64
  br i1 %done, label %exit, label %loop
exit:
  store i64 %word.next, ptr %out
  ret void
}

;; asm -mcpu=haswell | quiet
;; has movmsk
;; lacks vpsllv

;; run -force-vector-width=8
