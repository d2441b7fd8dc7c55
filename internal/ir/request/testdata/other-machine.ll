; What one machine honours, another refuses.
define void @f() "sign-return-address"="all" {
  ret void
}

;; error
; <stdin>:2:18: the attribute "sign-return-address"="all" is not supported on x86_64; it comes from -mbranch-protection
;; has sign-return-address

;; asm -mtriple=aarch64-linux-gnu | quiet
