; On Darwin a semicolon starts a comment, and a system call has its number in x16, which is never allocated.
target triple = "arm64-apple-macos"

define i64 @f() {
  %pid = call i64 asm sideeffect "svc #0x80 ; brk #1", "={x0},{x16},~{x1},~{cc}"(i64 20)
  ret i64 %pid
}

;; asm
; _f:
;   movz w8, #20
;   mov x16, x8
;   svc #128
;   ret
;; has mov\s+x16
;; lacks brk
