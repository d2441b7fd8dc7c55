; A search runs its first iterations one by one, and its vectors page by page. The main loop is neither of those.
define i64 @find(ptr %text, i64 %n, i8 %wanted) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %at = getelementptr inbounds i8, ptr %text, i64 %i
  %byte = load i8, ptr %at
  %found = icmp eq i8 %byte, %wanted
  br i1 %found, label %exit, label %latch
latch:
  %next = add nuw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  %result = phi i64 [ %i, %loop ], [ -1, %latch ]
  ret i64 %result
}

;; explain -asm -mcpu=haswell -force-vector-width=32 -force-vector-interleave=4 | quiet
;; has (?s)(vpcmpeqb .*){4}
;; lacks movzbl|cmpb
;; explain -asm -mtriple=aarch64-linux-gnu | quiet
;; has cmeq .*16b
;; lacks ldrb
