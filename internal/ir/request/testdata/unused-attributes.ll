; A request counts only where it describes code that the module defines.
declare void @g() "zero-call-used-regs"="all" "target-features"="-sse2"
define void @f() "target-features"="-sse2,+sse2,+future-extension" {
  call void @g()
  ret void
}
attributes #0 = { safestack }

;; asm | quiet
;; has call
