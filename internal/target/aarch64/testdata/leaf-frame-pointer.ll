; With clang's default for AArch64, only a function that makes a call has a frame record.
target triple = "aarch64-linux-gnu"

define i32 @leaf(i32 %x) "frame-pointer"="non-leaf-no-reserve" {
  ret i32 %x
}

define void @caller() "frame-pointer"="non-leaf-no-reserve" {
  call void @other()
  ret void
}

declare void @other()

;; asm
; leaf:
;   ret
; caller:
;   stp x29, x30, [sp, #-16]!
;   add x29, sp, #0
;   bl other
;   ldp x29, x30, [sp], #16
;   ret
;; has leaf:\s+ret
;; has x29, sp

;; asm -mtriple=x86_64-linux-gnu | quiet
;; lacks (?s)rbp.*caller:
;; has %rsp, %rbp

;; ir | quiet
;; has "frame-pointer"="non-leaf-no-reserve"
