; What a linker or the static part of the C library gives to a program.

@__dso_handle = global ptr null
@key = internal global i32 0

declare i32 @__cxa_atexit(ptr, ptr, ptr)
declare i32 @pthread_key_create(ptr, ptr)
declare ptr @pthread_getspecific(i32)
declare i32 @pthread_setspecific(i32, ptr)
declare ptr @malloc(i64)
declare ptr @aligned_alloc(i64, i64)
declare ptr @memcpy(ptr, ptr, i64)

define i32 @atexit(ptr %function) {
  %failed = call i32 @__cxa_atexit(ptr %function, ptr null, ptr null)
  ret i32 %failed
}

define void @weft.start() {
  call i32 @pthread_key_create(ptr @key, ptr null)
  ret void
}

; Each thread has a list of {next, original, copy}, with a node for each thread-local variable that it has used.
define ptr @weft.thread_local(ptr %original, i64 %size, i64 %align) {
entry:
  %key = load i32, ptr @key
  %first = call ptr @pthread_getspecific(i32 %key)
  br label %search

search:
  %node = phi ptr [ %first, %entry ], [ %next, %compare ]
  %ended = icmp eq ptr %node, null
  br i1 %ended, label %add, label %compare

compare:
  %fields = load { ptr, ptr, ptr }, ptr %node
  %next = extractvalue { ptr, ptr, ptr } %fields, 0
  %known = extractvalue { ptr, ptr, ptr } %fields, 1
  %same = icmp eq ptr %known, %original
  br i1 %same, label %found, label %search

found:
  %old = extractvalue { ptr, ptr, ptr } %fields, 2
  ret ptr %old

add:
  %copy = call ptr @aligned_alloc(i64 %align, i64 %size)
  call ptr @memcpy(ptr %copy, ptr %original, i64 %size)
  %new = call ptr @malloc(i64 24)
  %one = insertvalue { ptr, ptr, ptr } poison, ptr %first, 0
  %two = insertvalue { ptr, ptr, ptr } %one, ptr %original, 1
  %three = insertvalue { ptr, ptr, ptr } %two, ptr %copy, 2
  store { ptr, ptr, ptr } %three, ptr %new
  call i32 @pthread_setspecific(i32 %key, ptr %new)
  ret ptr %copy
}
