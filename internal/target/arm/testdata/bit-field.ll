; A shift and a mask, or two shifts, extract a field in one instruction.
target triple = "armv7-linux-gnueabihf"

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
;   ubfx r0, r0, #5, #7
;   bx lr
; signed:
;   sbfx r0, r0, #5, #7
;   bx lr
;; has ubfx
;; has sbfx
