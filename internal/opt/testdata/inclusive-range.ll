; rustc's first..=last steps its counter by a condition, which holds whenever the loop goes on.
define void @f(ptr %in, ptr %out) {
entry:
  %byte = load i8, ptr %in
  %last = zext i8 %byte to i64
  br label %loop
loop:
  %k = phi i64 [ 0, %entry ], [ %next, %loop ]
  %done = icmp uge i64 %k, %last
  %more = xor i1 %done, true
  %step = zext i1 %more to i64
  %next = add nuw i64 %k, %step
  %at = getelementptr inbounds i8, ptr %out, i64 %k
  %x = trunc i64 %k to i8
  store i8 %x, ptr %at
  %past = icmp ugt i64 %next, %last
  %stop = select i1 %done, i1 true, i1 %past
  br i1 %stop, label %exit, label %loop
exit:
  ret void
}

;; ir -passes=simplify,count-ranges
; define void @f(ptr %in, ptr %out) {
; entry:
;   %byte = load i8, ptr %in, align 1
;   %last = zext i8 %byte to i64
;   br label %loop
; loop:
;   %k = phi i64 [ 0, %entry ], [ %next, %loop ]
;   %done = icmp uge i64 %k, %last
;   %at = getelementptr inbounds i8, ptr %out, i64 %k
;   %x = trunc i64 %k to i8
;   store i8 %x, ptr %at, align 1
;   %next = add nuw i64 %k, 1
;   br i1 %done, label %exit, label %loop
; exit:
;   ret void
; }
;; has add nuw i64 %\w+, 1
;; lacks select

;; explain -mcpu=haswell | grep ^@
; @f, loop %loop at line 7: vectorized 32 x 4
;; has vectorized

;; run
