; Operands take the cheapest place that their constraints offer, and the text is printed anew from its instructions.
@"odd; name" = internal global i32 0

define i1 @f(ptr %p, i64 %i, i32 %x) {
  %q = getelementptr i32, ptr %p, i64 %i
  %r = call i8 asm sideeffect "1: LOCK ADD $2, $1 # never printed\0A\09cmpl $3, $4; jb 1b", "={@ccz},=*m,ri,ri,*m,~{rbx}"(ptr elementtype(i32) %q, i32 %x, i32 7, ptr elementtype(i32) @"odd; name")
  %z = trunc i8 %r to i1
  ret i1 %z
}

;; asm
; f:
;   pushq %rbx
; .LBB1_1:
;   lock addl %edx, (%rdi,%rsi,4)
;   cmpl $7, "odd; name"(%rip)
;   jb .LBB1_1
;   sete %al
;   popq %rbx
;   retq
;; has lock addl.%edx, \(%rdi,%rsi,4\)
;; has cmpl.\$7, "odd; name"\(%rip\)
;; has pushq.%rbx
;; lacks never

;; cost | grep asm
;         1.75       7   16  %r = call i8 asm sideeffect "1: LOCK ADD $2, $1 # never printed\0A\09cmpl $3, $4; jb 1b", "={@ccz},=*m,ri,ri,*m,~{rbx}"(ptr elementtype(i32) %q, i32 %x, i32 7, ptr elementtype(i32) @"odd; name")
