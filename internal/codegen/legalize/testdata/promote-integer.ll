; An i20 lives in an i32 whose upper bits are unknown. A sum does not mind them, but a shift to the right does.
define i32 @f(i20 %x, i20 %y) {
  %sum = add i20 %x, %y
  %half = lshr i20 %sum, 1
  %r = zext i20 %half to i32
  ret i32 %r
}

;; after legalize
; func @f(i32 v11, i32 v13)
; b0:
;   v16 = add i32 v11, v13
;   v24 = and i32 v16, 1048575
;   v27 = lshr i32 v24, 1
;   ret v27
;; lacks (?s)and.*and
