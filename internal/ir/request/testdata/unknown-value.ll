; A known name with a value that weft does not know is refused.
define void @f() "frame-pointer"="sometimes" {
  ret void
}

;; error
; <stdin>:2:18: the attribute "frame-pointer"="sometimes" is not supported on x86_64
;; has "sometimes"
