; A store through a pointer that may be a local is seen by a later load of that local, also where all is in one block.
define void @f(ptr %in, ptr %out) {
  %x = alloca [4 x i32]
  %y = alloca [4 x i32]
  %first = load i32, ptr %in
  store i32 %first, ptr %x
  %always = call i1 asm "", "=r,0"(i1 true)
  %p = select i1 %always, ptr %x, ptr %y
  store i32 3, ptr %p
  %again = load i32, ptr %x
  store i32 %again, ptr %out
  ret void
}

;; ir -passes=simplify | grep load
;   %first = load i32, ptr %in, align 4
;   %again = load i32, ptr %x, align 4

;; run
