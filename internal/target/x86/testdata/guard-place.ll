; Module flags move the stack protector's guard.
define void @f() sspreq {
  ret void
}
!llvm.module.flags = !{!0, !1}
!0 = !{i32 1, !"stack-protector-guard-reg", !"gs"}
!1 = !{i32 1, !"stack-protector-guard-offset", i32 8}

;; asm | grep %gs
;   movq %gs:8, %rax
;   movq %gs:8, %rax
;; has %gs:8
