; A division by a constant is a multiplication by its reciprocal.
define void @f(ptr %in, ptr %out) {
  %x = load i32, ptr %in, align 1
  %r = udiv i32 %x, 10
  store i32 %r, ptr %out, align 1
  ret void
}

;; after legalize
; func @f(i64 v1, i64 v2)
; b0:
;   v3 = load align 1 i32 v1
;   v9 = zext i64 v3
;   v11 = mul i64 v9, 3435973837
;   v13 = lshr i64 v11, 35
;   v14 = trunc nuw i32 v13
;   store align 1 v2, v14
;   ret
;; lacks udiv

;; run
