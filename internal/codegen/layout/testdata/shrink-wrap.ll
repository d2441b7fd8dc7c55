; The early return needs no frame.
declare i32 @work(ptr)

define i32 @f(ptr %p) {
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

;; asm
; f:
;   xorl %eax, %eax
;   testq %rdi, %rdi
;   je .LBB1_4
; .LBB1_3:
;   pushq %rbx
; .LBB1_1:
;   movq %rdi, %rbx
;   callq work@PLT
;   addl (%rbx), %eax
; .LBB1_2:
;   popq %rbx
;   retq
; .LBB1_4:
;   retq
;; has (?s)test.*push

;; asm -mtriple=armv7-linux-gnueabihf
; f:
;   cmp r0, #0
;   beq .LBB1_3
; .LBB1_4:
;   push {r4, lr}
; .LBB1_1:
;   mov r4, r0
;   bl work
;   ldr r1, [r4]
;   add r0, r0, r1
; .LBB1_2:
;   pop {r4, pc}
; .LBB1_3:
;   mov r0, #0
; .LBB1_5:
;   bx lr
;; has (?s)cmp.*push
