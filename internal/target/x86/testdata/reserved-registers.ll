; Three values live across a call, and none may take %r14 or %r15.
declare void @g(i64, i64, i64)
define void @f(i64 %a, i64 %b, i64 %c) "target-features"="+reserve-r14,+reserve-r15" {
  call void @g(i64 %a, i64 %b, i64 %c)
  call void @g(i64 %a, i64 %b, i64 %c)
  ret void
}

;; asm | grep push
;   pushq %r13
;   pushq %r12
;   pushq %rbx
;; lacks %r1[45]
