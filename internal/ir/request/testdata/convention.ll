; A convention that saves other registers is refused on a declaration too.
declare preserve_mostcc void @g()

;; error
; <stdin>:2:9: the calling convention "preserve_mostcc" is not supported on x86_64
;; has calling convention "preserve_mostcc"
