; A dense switch becomes comparisons where tables are forbidden.
declare void @g(i32)
define void @f(i32 %x) "no-jump-tables"="true" {
  switch i32 %x, label %z [ i32 0, label %a  i32 1, label %b  i32 2, label %c  i32 3, label %d  i32 4, label %e ]
a:
  call void @g(i32 7)
  ret void
b:
  call void @g(i32 3)
  ret void
c:
  call void @g(i32 9)
  ret void
d:
  call void @g(i32 1)
  ret void
e:
  call void @g(i32 5)
  ret void
z:
  ret void
}

;; asm | quiet
;; lacks jmpq
