; The early return needs no frame. The return address is signed only where it is saved, and the entry keeps its mark.
declare i32 @work(ptr)

define i32 @f(ptr %p) "sign-return-address"="non-leaf" "branch-target-enforcement" {
entry:
  %none = icmp eq ptr %p, null
  br i1 %none, label %end, label %call
call:
  %x = call i32 @work(ptr %p)
  %y = load i32, ptr %p
  %sum = add i32 %x, %y
  br label %end
end:
  %r = phi i32 [ 0, %entry ], [ %sum, %call ]
  ret i32 %r
}

;; asm -mtriple=aarch64-linux-gnu
; f:
;   bti c
;   cbz x0, .LBB1_3
; .LBB1_4:
;   paciasp
;   stp x29, x30, [sp, #-32]!
;   str x19, [sp, #16]
; .LBB1_1:
;   mov x19, x0
;   bl work
;   ldr w8, [x19]
;   add w0, w0, w8
; .LBB1_2:
;   ldr x19, [sp, #16]
;   ldp x29, x30, [sp], #32
;   autiasp
;   ret
; .LBB1_3:
;   movz w0, #0
; .LBB1_5:
;   ret
;; has (?s)(bti c|hint #34).*cbn?z.*(paciasp|hint #25).*stp
