; The convention for SVE has a function keep all of z8 to z23 and p4 to p15, even if it passes no scalable vector.
target triple = "aarch64-linux-gnu"

declare void @plain()

define aarch64_sve_vector_pcs void @f() "target-features"="+sve" {
  tail call void @plain()
  ret void
}

;; asm | grep (z8|z23|p4|p15),|plain
;   str z8, [x29, #-16, mul vl]
;   str z23, [x29, #-1, mul vl]
;   str p4, [x29, #-144, mul vl]
;   str p15, [x29, #-133, mul vl]
;   bl plain
;   ldr z8, [x29, #-16, mul vl]
;   ldr z23, [x29, #-1, mul vl]
;   ldr p4, [x29, #-144, mul vl]
;   ldr p15, [x29, #-133, mul vl]
;; has str z8
;; has ldr z23
;; has ldr p15
;; has bl plain
