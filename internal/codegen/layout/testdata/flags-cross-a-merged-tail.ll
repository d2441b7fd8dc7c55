; The shared tail starts between a comparison and its user. Zero is then made by a move, which keeps the flags.
define void @f(ptr %in, ptr %out) {
  %x = load i32, ptr %in
  %at = getelementptr i8, ptr %in, i64 4
  %kind = load i8, ptr %at
  %odd = trunc i8 %kind to i1
  br i1 %odd, label %a, label %b
a:
  %small = icmp slt i32 %x, 5
  %u = select i1 %small, i32 0, i32 %x
  store volatile i32 %u, ptr %out
  br label %end
b:
  %modest = icmp slt i32 %x, 1000000000
  %v = select i1 %modest, i32 0, i32 %x
  store volatile i32 %v, ptr %out
  br label %end
end:
  ret void
}

;; asm
; f:
;   movl (%rdi), %eax
;   testb $1, 4(%rdi)
;   je .LBB0_2
; .LBB0_1:
;   cmpl $5, %eax
;   jmp .LBB0_4
; .LBB0_2:
;   cmpl $1000000000, %eax
; .LBB0_4:
;   movl $0, %ecx
;   cmovll %ecx, %eax
;   movl %eax, (%rsi)
; .LBB0_3:
;   retq
;; lacks (?s)cmov.*cmov

;; run
