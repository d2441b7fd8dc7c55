@key = internal global i32 0

declare i32 @pthread_key_create(ptr, ptr)
declare i64 @pthread_getspecific(i32)
declare i32 @pthread_setspecific(i32, i64)
declare i64 @pthread_self()
declare i32 @pthread_getattr_np(i64, ptr)
declare i32 @pthread_attr_init(ptr)
declare i32 @pthread_attr_getstack(ptr, ptr, ptr)
declare i32 @pthread_attr_getstacksize(ptr, ptr)
declare i32 @pthread_attr_destroy(ptr)

define void @start() {
  call i32 @pthread_key_create(ptr @key, ptr null)
  ret void
}

; Asking is slow, so each thread keeps the answer.
define internal i64 @stack_end() {
  %attributes = alloca [16 x i64]
  %low.at = alloca i64
  %size.at = alloca i64
  %key = load i32, ptr @key
  %known = call i64 @pthread_getspecific(i32 %key)
  %is.new = icmp eq i64 %known, 0
  br i1 %is.new, label %assume, label %done

; Go takes the first thread's stack, which may have no limit, for one of the default size. So that is the most to use.
assume:
  call i32 @pthread_attr_init(ptr %attributes)
  call i32 @pthread_attr_getstacksize(ptr %attributes, ptr %size.at)
  call i32 @pthread_attr_destroy(ptr %attributes)
  %default = load i64, ptr %size.at
  %here = ptrtoint ptr %attributes to i64
  %assumed = sub i64 %here, %default
  %thread = call i64 @pthread_self()
  %error = call i32 @pthread_getattr_np(i64 %thread, ptr %attributes)
  %is.told = icmp eq i32 %error, 0 ; for the first thread it needs /proc
  br i1 %is.told, label %read, label %keep

read:
  call i32 @pthread_attr_getstack(ptr %attributes, ptr %low.at, ptr %size.at)
  call i32 @pthread_attr_destroy(ptr %attributes)
  %low = load i64, ptr %low.at
  %higher = call i64 @llvm.umax.i64(i64 %low, i64 %assumed)
  br label %keep

keep:
  %end = phi i64 [ %assumed, %assume ], [ %higher, %read ]
  call i32 @pthread_setspecific(i32 %key, i64 %end)
  ret i64 %end

done:
  ret i64 %known
}
