declare ptr @pthread_self()
declare i64 @pthread_get_stackaddr_np(ptr)
declare i64 @pthread_get_stacksize_np(ptr)

define internal i64 @stack_end() {
  %thread = call ptr @pthread_self()
  %top = call i64 @pthread_get_stackaddr_np(ptr %thread)
  %size = call i64 @pthread_get_stacksize_np(ptr %thread)
  %end = sub i64 %top, %size
  ret i64 %end
}
