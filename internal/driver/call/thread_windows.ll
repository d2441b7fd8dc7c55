declare void @GetCurrentThreadStackLimits(ptr, ptr)

define internal i64 @stack_end() {
  %low.at = alloca i64
  %high.at = alloca i64
  call void @GetCurrentThreadStackLimits(ptr %low.at, ptr %high.at)
  %end = load i64, ptr %low.at
  ret i64 %end
}
