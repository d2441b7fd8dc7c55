; A call that throws leaves the frame too, so the guard is checked before it.
declare void @fill(ptr)
declare void @throw() noreturn
define void @f() sspstrong {
  %text = alloca [16 x i8]
  call void @fill(ptr %text)
  call void @throw()
  unreachable
}

;; asm | grep call|cmp
;   callq fill@PLT
;   cmpq %rcx, %rax
;   callq throw@PLT
;   callq __stack_chk_fail@PLT
;; has __stack_chk_fail
