; A search of memory that is known to be readable needs no help from the hardware.
define void @f(ptr dereferenceable(256) %in, ptr %out) {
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

;; ir -mcpu=haswell -force-vector-width=8 | quiet
;; has load <8 x i8>

;; explain -mtriple=aarch64-linux-gnu | grep exit
;   - an exit that depends on data, which the scalar loop then takes
;; lacks aligned loads

;; run
