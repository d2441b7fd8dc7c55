; Fields of 11 bits are unpacked from the bytes that hold them.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %bit = mul nuw nsw i64 %i, 11
  %byte = lshr i64 %bit, 3
  %at = getelementptr inbounds i8, ptr %in, i64 %byte
  %word = load i32, ptr %at, align 1
  %low = trunc i64 %bit to i32
  %shift = and i32 %low, 7
  %moved = lshr i32 %word, %shift
  %field = and i32 %moved, 2047
  %field.to = getelementptr inbounds i32, ptr %out, i64 %i
  store i32 %field, ptr %field.to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 61
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; asm -mcpu=znver4 | quiet
;; has vpsrlvd
;; lacks gather

;; run -in=86 -force-vector-width=8
