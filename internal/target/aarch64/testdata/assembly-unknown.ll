; An unknown mnemonic is refused at its place within the string.
target triple = "aarch64-linux-gnu"

define void @f() {
  call void asm sideeffect "yield\0A\09frobnicate x0", ""()
  ret void
}

;; error
; <stdin>:5:40: inline assembly: the instruction "frobnicate" is unknown or not supported
;; has :5:40: inline assembly: the instruction "frobnicate" is unknown
