; The return address is checked before a tail call, which goes through x16 so that the callee's bti takes it.
target triple = "aarch64-linux-gnu"

declare void @g()

define void @f(ptr %next) "branch-target-enforcement" "sign-return-address"="non-leaf" {
  call void @g()
  tail call void %next()
  ret void
}

;; asm
; f:
;   paciasp
;   stp x29, x30, [sp, #-32]!
;   str x19, [sp, #16]
;   mov x19, x0
;   bl g
;   mov x9, x19
;   ldr x19, [sp, #16]
;   ldp x29, x30, [sp], #32
;   autiasp
;   mov x16, x9
;   br x16
;; has paciasp
;; has autiasp
;; has br x16
;; lacks bti
