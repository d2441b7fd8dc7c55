; An unknown mnemonic is refused at its place in the string, behind escapes and operands.
define void @f(i32 %x) {
  call void asm sideeffect "incl ${0:k}\0A\09frobnicate $0", "r"(i32 %x)
  ret void
}

;; error
; <stdin>:3:46: inline assembly: the instruction "frobnicate" is unknown or not supported
;; has :3:46: inline assembly: the instruction "frobnicate" is unknown
