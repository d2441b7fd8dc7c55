; Neighbouring words are loaded and stored in pairs.
target triple = "aarch64-linux-gnu"

define void @f(ptr noalias %out, ptr %in) {
  %in1 = getelementptr i64, ptr %in, i64 1
  %out1 = getelementptr i64, ptr %out, i64 1
  %a = load i64, ptr %in
  %b = load i64, ptr %in1
  store i64 %b, ptr %out
  store i64 %a, ptr %out1
  ret void
}

;; asm
; f:
;   ldp x8, x9, [x1]
;   stp x9, x8, [x0]
;   ret
;; has ldp
;; has stp
