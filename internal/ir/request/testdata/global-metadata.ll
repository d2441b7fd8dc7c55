; Metadata on a function may bind, so a kind that the table lacks is refused.
define void @f() !kcfi_type !0 {
  ret void
}
!0 = !{i32 7}

;; error
; <stdin>:2:18: the metadata "kcfi_type" is not supported on x86_64
;; has metadata "kcfi_type"
