; A vector that a loop updates in memory is carried in a register, so no iteration waits for the store of the one before.
; One that another store may change is not.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  %beside = getelementptr inbounds i8, ptr %out, i64 32
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr inbounds <2 x i64>, ptr %in, i64 %i
  call void @llvm.prefetch.p0(ptr %from, i32 0, i32 3, i32 1)
  %x = load <2 x i64>, ptr %from, align 1
  %sum = load <2 x i64>, ptr %out, align 1
  %more = add <2 x i64> %sum, %x
  store <2 x i64> %more, ptr %out, align 1
  store <2 x i64> %x, ptr %beside, align 1
  %next = add nuw nsw i64 %i, 1
  %again = icmp ne i64 %next, 16
  br i1 %again, label %loop, label %second
second:
  %j = phi i64 [ 0, %loop ], [ %j1, %second ]
  %old = load <2 x i64>, ptr %out, align 1
  %new = shl <2 x i64> %old, splat (i64 1)
  store <2 x i64> %new, ptr %out, align 1
  %to = getelementptr inbounds i8, ptr %out, i64 %j
  store i8 5, ptr %to
  %j1 = add nuw nsw i64 %j, 1
  %goes = icmp ne i64 %j1, 20
  br i1 %goes, label %second, label %exit
exit:
  ret void
}

;; ir -passes=forward-stores | grep :$|phi <|load
; entry:
; loop:
;   %v0 = phi <2 x i64> [ %more, %loop ], [ %sum, %b1 ]
;   %x = load <2 x i64>, ptr %from, align 1
; second:
;   %old = load <2 x i64>, ptr %out, align 1
; exit:
; b1:
;   %sum = load <2 x i64>, ptr %out, align 1

;; run
