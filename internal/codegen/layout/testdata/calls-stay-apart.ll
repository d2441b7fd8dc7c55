; Calls marked nomerge, and traps, keep their own addresses, which tell a user which one it was.
declare void @fail(i32) noreturn
declare void @llvm.trap()

define void @f(i32 %x) {
  switch i32 %x, label %end [ i32 10, label %a  i32 200, label %b  i32 3000, label %c  i32 40000, label %d ]
a:
  call void @fail(i32 7) nomerge
  unreachable
b:
  call void @fail(i32 7) nomerge
  unreachable
c:
  call void @llvm.trap()
  unreachable
d:
  call void @llvm.trap()
  unreachable
end:
  ret void
}

;; asm | grep fail|ud2
;   callq fail@PLT
;   callq fail@PLT
;   ud2
;   ud2
;; has (?s)fail.*fail
;; has (?s)ud2.*ud2
