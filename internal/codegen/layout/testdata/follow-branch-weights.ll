; The likelier successor falls through, wherever it stands in the source.
define void @f(ptr %p, i32 %x) {
entry:
  %small = icmp ult i32 %x, 10
  br i1 %small, label %seldom, label %often, !prof !0
seldom:
  store volatile i32 111, ptr %p
  ret void
often:
  store volatile i32 222, ptr %p
  ret void
}
!0 = !{!"branch_weights", i32 1, i32 9}

;; asm
; f:
;   cmpl $10, %esi
;   jb .LBB0_1
; .LBB0_2:
;   movl $222, (%rdi)
;   retq
; .LBB0_1:
;   movl $111, (%rdi)
;   retq
;; has (?s)\$222.*\$111
