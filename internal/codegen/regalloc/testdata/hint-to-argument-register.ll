; Values are computed in the registers where the call wants them.
declare void @use(i64, i64, i64, i64)

define void @f(i64 %a, i64 %b) {
  %difference = sub i64 %a, %b
  %changed = xor i64 %a, %b
  tail call void @use(i64 %a, i64 %b, i64 %changed, i64 %difference)
  ret void
}

;; asm -mtriple=aarch64-linux-gnu
; f:
;   sub x3, x0, x1
;   eor x2, x0, x1
;   b use
;; has sub x3
;; has eor x2
;; lacks mov
