; Lanes of state stay in one register, from the start to the stores after the loop.
define void @f(ptr noalias %in, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %s0 = phi i32 [ 0, %entry ], [ %n0, %loop ]
  %s1 = phi i32 [ 1, %entry ], [ %n1, %loop ]
  %s2 = phi i32 [ 2, %entry ], [ %n2, %loop ]
  %s3 = phi i32 [ 3, %entry ], [ %n3, %loop ]
  %s4 = phi i32 [ 4, %entry ], [ %n4, %loop ]
  %s5 = phi i32 [ 5, %entry ], [ %n5, %loop ]
  %s6 = phi i32 [ 6, %entry ], [ %n6, %loop ]
  %s7 = phi i32 [ 7, %entry ], [ %n7, %loop ]
  %i0 = add nuw nsw i64 %i, 0
  %x0.at = getelementptr inbounds i32, ptr %in, i64 %i0
  %x0 = load i32, ptr %x0.at
  %m0 = lshr i32 %s0, 1
  %n0 = add i32 %m0, %x0
  %i1 = add nuw nsw i64 %i, 1
  %x1.at = getelementptr inbounds i32, ptr %in, i64 %i1
  %x1 = load i32, ptr %x1.at
  %m1 = lshr i32 %s1, 1
  %n1 = add i32 %m1, %x1
  %i2 = add nuw nsw i64 %i, 2
  %x2.at = getelementptr inbounds i32, ptr %in, i64 %i2
  %x2 = load i32, ptr %x2.at
  %m2 = lshr i32 %s2, 1
  %n2 = add i32 %m2, %x2
  %i3 = add nuw nsw i64 %i, 3
  %x3.at = getelementptr inbounds i32, ptr %in, i64 %i3
  %x3 = load i32, ptr %x3.at
  %m3 = lshr i32 %s3, 1
  %n3 = add i32 %m3, %x3
  %i4 = add nuw nsw i64 %i, 4
  %x4.at = getelementptr inbounds i32, ptr %in, i64 %i4
  %x4 = load i32, ptr %x4.at
  %m4 = lshr i32 %s4, 1
  %n4 = add i32 %m4, %x4
  %i5 = add nuw nsw i64 %i, 5
  %x5.at = getelementptr inbounds i32, ptr %in, i64 %i5
  %x5 = load i32, ptr %x5.at
  %m5 = lshr i32 %s5, 1
  %n5 = add i32 %m5, %x5
  %i6 = add nuw nsw i64 %i, 6
  %x6.at = getelementptr inbounds i32, ptr %in, i64 %i6
  %x6 = load i32, ptr %x6.at
  %m6 = lshr i32 %s6, 1
  %n6 = add i32 %m6, %x6
  %i7 = add nuw nsw i64 %i, 7
  %x7.at = getelementptr inbounds i32, ptr %in, i64 %i7
  %x7 = load i32, ptr %x7.at
  %m7 = lshr i32 %s7, 1
  %n7 = add i32 %m7, %x7
  %next = add nuw nsw i64 %i, 8
  %done = icmp eq i64 %next, 160
  br i1 %done, label %exit, label %loop
exit:
  %o0.at = getelementptr inbounds i32, ptr %out, i64 0
  store i32 %n0, ptr %o0.at
  %o1.at = getelementptr inbounds i32, ptr %out, i64 1
  store i32 %n1, ptr %o1.at
  %o2.at = getelementptr inbounds i32, ptr %out, i64 2
  store i32 %n2, ptr %o2.at
  %o3.at = getelementptr inbounds i32, ptr %out, i64 3
  store i32 %n3, ptr %o3.at
  %o4.at = getelementptr inbounds i32, ptr %out, i64 4
  store i32 %n4, ptr %o4.at
  %o5.at = getelementptr inbounds i32, ptr %out, i64 5
  store i32 %n5, ptr %o5.at
  %o6.at = getelementptr inbounds i32, ptr %out, i64 6
  store i32 %n6, ptr %o6.at
  %o7.at = getelementptr inbounds i32, ptr %out, i64 7
  store i32 %n7, ptr %o7.at
  ret void
}

;; ir -mcpu=haswell -passes=slp-vectorize
; define void @f(ptr noalias %in, ptr noalias %out) {
; entry:
;   br label %loop
; loop:
;   %s0 = phi <8 x i32> [ <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>, %entry ], [ %n0, %loop ]
;   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
;   %x0.at = getelementptr inbounds [4 x i8], ptr %in, i64 %i
;   %x0 = load <8 x i32>, ptr %x0.at, align 4
;   %m0 = lshr <8 x i32> %s0, splat (i32 1)
;   %n0 = add <8 x i32> %m0, %x0
;   %next = add nuw nsw i64 %i, 8
;   %done = icmp eq i64 %next, 160
;   br i1 %done, label %exit, label %loop
; exit:
;   store <8 x i32> %n0, ptr %out, align 4
;   ret void
; }
;; has phi <8 x i32>
;; lacks extractelement

;; explain -mcpu=haswell
; @f, loop %loop at line 5: scalar
;   each iteration needs a result of the one before, in a way that is no reduction
;   at:  %n0 = add i32 %m0, %x0
;   - straight-line code as <8 x i32>, from carried values
;     lanes x vectors          cycles per element on haswell, in 20 iterations
;   > scalar                     7.291 ######################## issue width
;
; @f, straight-line code at line 60: vectorized
;   as <8 x i32>, from adjacent stores, its price is 2.8 against 10.1
;; has from carried values

;; run -in=640 -out=32
