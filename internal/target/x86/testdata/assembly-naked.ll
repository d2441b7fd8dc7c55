; A naked function gets no frame, whatever else it asks for, and is never inlined.
define i32 @seven() naked sspreq "frame-pointer"="all" {
  call void asm sideeffect "movl $$7, %eax\0A\09ret", "~{rbx}"()
  unreachable
}

define i32 @caller() {
  %r = tail call i32 @seven()
  ret i32 %r
}

;; asm
; seven:
;   movl $7, %eax
;   retq
;   ud2
; caller:
;   jmp seven@PLT
;; has jmp.seven
;; lacks push
