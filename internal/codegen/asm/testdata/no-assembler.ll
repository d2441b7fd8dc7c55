; A target without an assembler still takes a statement without text, and refuses any other.
target triple = "armv7-linux-gnueabihf"

define i32 @empty(i32 %x) {
  %y = call i32 asm "", "={r0},0,~{r4}"(i32 %x)
  ret i32 %y
}

define void @text() {
  call void asm sideeffect "wfi", ""()
  ret void
}

;; error
; <stdin>:10:3: inline assembly is not supported on this target: "wfi"
;; has :10:3: inline assembly is not supported on this target: "wfi"
