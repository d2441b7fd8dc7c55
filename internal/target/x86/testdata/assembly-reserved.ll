; The frame pointer cannot be given to inline assembly.
define void @f() "frame-pointer"="all" {
  call void asm sideeffect "xorl %ebp, %ebp", "~{rbp}"()
  ret void
}

;; error
; <stdin>:3:3: this needs the register rbp, which the function reserves for its frame
;; has needs the register rbp
