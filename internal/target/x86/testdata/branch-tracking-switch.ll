; A switch's table is read-only, so its jump is not tracked and its cases need no marks.
define void @f(i32 %x, ptr %p) nocf_check {
  switch i32 %x, label %z [ i32 0, label %a  i32 1, label %b  i32 2, label %c  i32 3, label %d ]
a:
  store volatile i8 0, ptr %p
  br label %b
b:
  store volatile i16 0, ptr %p
  br label %c
c:
  store volatile i32 0, ptr %p
  br label %d
d:
  store volatile i64 0, ptr %p
  br label %z
z:
  ret void
}
!llvm.module.flags = !{!0}
!0 = !{i32 8, !"cf-protection-branch", i32 1}

;; asm | grep jmpq
;   notrack jmpq *%rax
;; has notrack jmpq
;; lacks endbr64
