; No access is paired with another across a statement, and what a statement clobbers is saved.
target triple = "aarch64-linux-gnu"

define void @f(ptr %p, i64 %x) {
  store i64 %x, ptr %p
  call void asm sideeffect "dmb ishst", "~{memory},~{lr},~{d9}"()
  %next = getelementptr i64, ptr %p, i64 1
  store i64 %x, ptr %next
  ret void
}

;; asm
; f:
;   stp x29, x30, [sp, #-32]!
;   str d9, [sp, #16]
;   str x1, [x0]
;   dmb ishst
;   str x1, [x0, #8]
;   ldr d9, [sp, #16]
;   ldp x29, x30, [sp], #32
;   ret
;; lacks stp\s+x1
;; has x30
;; has d9
