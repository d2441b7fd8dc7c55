; Arguments that trade places are a cycle of moves. x86 exchanges them, and AArch64 uses a spare register.
declare void @use(i64, i64)

define void @f(i64 %a, i64 %b) {
  tail call void @use(i64 %b, i64 %a)
  ret void
}

;; asm
; f:
;   xchgq %rsi, %rdi
;   jmp use@PLT
;; has xchg

;; asm -mtriple=aarch64-linux-gnu
; f:
;   mov x8, x1
;   mov x1, x0
;   mov x0, x8
;   b use
;; lacks \[sp
