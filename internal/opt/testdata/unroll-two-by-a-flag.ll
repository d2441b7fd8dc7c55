; LLVM counts a loop of two iterations by a flag. It is unrolled like any other tiny loop.
define void @f(ptr %in, ptr %out) {
entry:
  br label %loop
loop:
  %again = phi i1 [ true, %entry ], [ false, %loop ]
  %i = phi i64 [ 0, %entry ], [ 1, %loop ]
  %from = getelementptr inbounds i32, ptr %in, i64 %i
  %x = load i32, ptr %from
  %y = mul i32 %x, 3
  %to = getelementptr inbounds i32, ptr %out, i64 %i
  store i32 %y, ptr %to
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; A flag that keeps its value counts nothing.
define void @endless(ptr %out) {
entry:
  br label %loop
loop:
  %done = phi i1 [ false, %entry ], [ false, %loop ]
  store i32 7, ptr %out
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; ir -passes=unroll-tiny | grep define|phi|store
; define void @f(ptr %in, ptr %out) {
;   store i32 %y, ptr %out, align 4
;   store i32 %y.1, ptr %to, align 4
; define void @endless(ptr %out) {
;   %done = phi i1 [ false, %entry ], [ false, %loop ]
;   store i32 7, ptr %out, align 4

;; run

;; run -passes=loop-vectorize -force-vector-width=2
