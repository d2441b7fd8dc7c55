; An attribute that the table lacks is refused, but does not keep costs from being shown.
define void @f() #0 {
  ret void
}
attributes #0 = { nounwind "future-protection"="on" }

;; error
; <stdin>:5:28: the attribute "future-protection"="on" is not supported on x86_64
;; has "future-protection"="on" is not supported

;; cost | quiet
