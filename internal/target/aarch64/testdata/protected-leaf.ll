; A leaf keeps its return address in a register, so it needs a bti and no signature.
target triple = "aarch64-linux-gnu"

define void @f() "branch-target-enforcement" "sign-return-address"="non-leaf" {
  ret void
}

;; asm
; f:
;   bti c
;   ret
;; has bti c
;; lacks pac
