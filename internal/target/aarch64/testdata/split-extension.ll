; A cast to four registers doubles its lanes twice, and takes each upper half where it lies.
target triple = "aarch64-linux-gnu"

define void @f(ptr %out, <16 x i8> %x) {
  %wide = sext <16 x i8> %x to <16 x i32>
  store <16 x i32> %wide, ptr %out
  ret void
}

;; asm
; f:
;   sshll v1.8h, v0.8b, #0
;   sshll2 v0.8h, v0.16b, #0
;   sshll v2.4s, v1.4h, #0
;   sshll2 v1.4s, v1.8h, #0
;   sshll v3.4s, v0.4h, #0
;   sshll2 v0.4s, v0.8h, #0
;   stp q2, q1, [x0]
;   stp q3, q0, [x0, #32]
;   ret
;; has sshll2
;; lacks \bext\b
