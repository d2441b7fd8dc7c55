; A module flag of 2 says that each function states its own protections, so one without attributes has opted out.
target triple = "aarch64-linux-gnu"

define void @f() {
  ret void
}

!llvm.module.flags = !{!0, !1, !2}
!0 = !{i32 8, !"branch-target-enforcement", i32 2}
!1 = !{i32 8, !"sign-return-address", i32 2}
!2 = !{i32 8, !"sign-return-address-all", i32 2}

;; asm
; f:
;   ret
;; lacks bti|pac
