; A shift and a mask, or two shifts, extract a field in one instruction.
target triple = "aarch64-linux-gnu"

define i32 @unsigned(i32 %x) {
  %down = lshr i32 %x, 5
  %field = and i32 %down, 127
  ret i32 %field
}

define i32 @signed(i32 %x) {
  %up = shl i32 %x, 20
  %field = ashr i32 %up, 25
  ret i32 %field
}

;; asm
; unsigned:
;   ubfx w0, w0, #5, #7
;   ret
; signed:
;   sbfx w0, w0, #5, #7
;   ret
;; has ubfx
;; has sbfx
