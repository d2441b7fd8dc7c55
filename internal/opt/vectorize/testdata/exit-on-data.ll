; A search tests a whole vector at once. It reads ahead as far as the hardware protects memory: to the end of the page
; on x86, and of the 16 bytes under one tag on AArch64.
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

;; explain -mcpu=haswell -force-vector-width=8 | grep exit
;   - an exit that depends on data, which the scalar loop then takes
;; lacks aligned loads

;; explain -mtriple=aarch64-linux-gnu | grep aligned
;   - aligned loads, which stay in the memory that one tag protects
;; has vectorized 16 x 1

;; run
