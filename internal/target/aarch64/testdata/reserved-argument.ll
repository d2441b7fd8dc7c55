; A register that the user has reserved cannot carry an argument.
target triple = "aarch64-linux-gnu"

define i64 @f(i64 %a, i64 %b) "target-features"="+reserve-x1" {
  ret i64 %b
}

;; error
; <stdin>:4:1: @f passes a value in x1, which +reserve-x1 keeps from it
;; has reserve-x1
