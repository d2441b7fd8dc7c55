; Without mask registers, a mask has the lanes of the comparison that made it. It is narrowed where it chooses bytes.
define <8 x i8> @f(<8 x i16> %x, <8 x i8> %a, <8 x i8> %b) {
  %mask = icmp sgt <8 x i16> %x, zeroinitializer
  %r = select <8 x i1> %mask, <8 x i8> %a, <8 x i8> %b
  ret <8 x i8> %r
}

;; asm -mtriple=aarch64-linux-gnu
; f:
;   cmgt v0.8h, v0.8h, #0
;   xtn v0.8b, v0.8h
;   bsl v0.8b, v1.8b, v2.8b
;   ret
;; has xtn
;; lacks shl
