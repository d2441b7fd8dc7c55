; Sparse cases are halved until few are left.
define void @f(i32 %x) {
entry:
  switch i32 %x, label %other [
    i32 1, label %a
    i32 100, label %b
    i32 10000, label %c
    i32 1000000, label %d
  ]
a:
  tail call void @a()
  ret void
b:
  tail call void @b()
  ret void
c:
  tail call void @c()
  ret void
d:
  tail call void @d()
  ret void
other:
  ret void
}

declare void @a()
declare void @b()
declare void @c()
declare void @d()

;; asm | grep cmp
;   cmpl $10000, %edi
;   cmpl $1, %edi
;   cmpl $100, %edi
;   cmpl $10000, %edi
;   cmpl $1000000, %edi
;; lacks jmpq? \*
