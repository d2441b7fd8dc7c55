; Each half of a Q register is a D register, so a cast to four registers takes no halves apart.
target triple = "armv7-linux-gnueabihf"

define void @f(ptr %out, <16 x i8> %x) {
  %wide = sext <16 x i8> %x to <16 x i32>
  store <16 x i32> %wide, ptr %out
  ret void
}

;; asm
; f:
;   vorr d16, d0, d0
;   vmovl.s8 q8, d16
;   vmovl.s8 q9, d1
;   vorr d20, d16, d16
;   vmovl.s16 q10, d20
;   vmovl.s16 q8, d17
;   vorr d22, d18, d18
;   vmovl.s16 q11, d22
;   vmovl.s16 q9, d19
;   add r1, r0, #32
;   add r2, r0, #16
;   vst1.32 {d20, d21}, [r0]
;   vst1.32 {d16, d17}, [r2]
;   add r0, r0, #48
;   vst1.32 {d22, d23}, [r1]
;   vst1.32 {d18, d19}, [r0]
;   bx lr
;; has vmovl.s16
;; lacks vext
