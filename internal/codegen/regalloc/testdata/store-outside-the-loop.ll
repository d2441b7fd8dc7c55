; scale must be in memory during each call. It is stored once, before the loop, which only loads it.
declare void @use(float)

define void @f(ptr %x, float %scale, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr float, ptr %x, i64 %i
  %v = load float, ptr %at
  %scaled = fmul float %v, %scale
  call void @use(float %scaled)
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; asm | loop
; .LBB1_1:
;   movsd (%rsp), %xmm0
;   mulss (%r15,%rbx,4), %xmm0
;   callq use@PLT
;   incq %rbx
;   cmpq %r14, %rbx
;   jne .LBB1_1
;; has \(%rsp\), %xmm
;; lacks , \d*\(%rsp\)
