; A signed division rounds toward zero, so a negative dividend gets 7 added before the shift.
define void @f(ptr %in, ptr %out) {
  %x = load <4 x i32>, ptr %in, align 1
  %r = sdiv <4 x i32> %x, splat (i32 8)
  store <4 x i32> %r, ptr %out, align 1
  ret void
}

;; after legalize
; func @f(i64 v1, i64 v2)
; b0:
;   v3 = load align 1 <4 x i32> v1
;   v11 = ashr <4 x i32> v3, 31
;   v13 = lshr <4 x i32> v11, 29
;   v14 = add <4 x i32> v3, v13
;   v16 = ashr <4 x i32> v14, 3
;   store align 1 v2, v16
;   ret
;; lacks sdiv

;; run
