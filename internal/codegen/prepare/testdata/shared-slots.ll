; Two arrays whose lifetimes do not overlap share one place in the frame.
define void @f() {
  %a = alloca [1000 x i8]
  %b = alloca [1000 x i8]
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @use(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %b)
  call void @use(ptr %b)
  call void @llvm.lifetime.end.p0(ptr %b)
  ret void
}

declare void @use(ptr)

;; asm | grep sub
;   subq $1000, %rsp
;; has subq \$10\d\d,
