; Under CET an endbr64 stands wherever an indirect branch may land: the entry, after setjmp, and at a taken label.
declare i32 @setjmp(ptr) returns_twice
define void @f(ptr %buffer, ptr %g, ptr %place) {
  store ptr blockaddress(@f, %again), ptr %place
  call i32 @setjmp(ptr %buffer)
  call void %g() nocf_check
  %to = load ptr, ptr %place
  indirectbr ptr %to, [label %again, label %done]
again:
  call void %g()
  ret void
done:
  ret void
}
!llvm.module.flags = !{!0}
!0 = !{i32 8, !"cf-protection-branch", i32 1}

;; asm | grep endbr|call|jmp
;   endbr64
;   callq setjmp@PLT
;   endbr64
;   notrack callq *%r14
;   jmpq *(%rbx)
;   endbr64
;   callq *%r14
;; has notrack callq
