; A vector of two registers is computed in halves, with nothing to take it apart or to join it.
define void @f(ptr %in, ptr %out) {
  %x = load <8 x i32>, ptr %in, align 1
  %r = add <8 x i32> %x, splat (i32 5)
  store <8 x i32> %r, ptr %out, align 1
  ret void
}

;; after legalize
; func @f(i64 v1, i64 v2)
; b0:
;   v11 = ptradd i64 v1, 16 [1]
;   v12 = load align 1 <4 x i32> v1
;   v13 = load align 1 <4 x i32> v11
;   v22 = add <4 x i32> v12, 5
;   v23 = add <4 x i32> v13, 5
;   v29 = ptradd i64 v2, 16 [1]
;   store align 1 v2, v22
;   store align 1 v29, v23
;   ret
;; lacks concat|extract

;; run
