; Neither a short buffer under ssp nor a variable that is only loaded and stored needs a protector.
declare void @fill(ptr)
define void @short() ssp {
  %text = alloca [4 x i8]
  call void @fill(ptr %text)
  ret void
}
define void @plain() sspstrong {
  %n = alloca i32
  store volatile i32 1, ptr %n
  ret void
}

;; asm | quiet
;; lacks __stack_chk_fail
