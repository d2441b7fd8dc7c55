; The difference of two pointers to elements of 12 bytes divides exactly, which takes no high product.
define i64 @f(i64 %x) {
  %r = sdiv exact i64 %x, 12
  ret i64 %r
}

;; after legalize
; func @f(i64 v1)
; b0:
;   v7 = ashr i64 v1, 2
;   v9 = mul i64 v7, -6148914691236517205
;   ret v9
;; lacks mulhi|sdiv
