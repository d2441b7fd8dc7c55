; The function attribute alignstack makes the prologue round the stack pointer down.
target triple = "aarch64-linux-gnu"

declare void @g()

define void @f() alignstack(64) {
  tail call void @g()
  ret void
}

;; asm
; f:
;   stp x29, x30, [sp, #-16]!
;   add x29, sp, #0
;   add x16, sp, #0
;   and sp, x16, #0xffffffffffffffc0
;   bl g
;   add sp, x29, #0
;   ldp x29, x30, [sp], #16
;   ret
;; has and sp
;; has bl g
