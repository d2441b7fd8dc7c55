; LLVM's inliner leaves notes on the calls that it has inlined into a cycle. They are only hints.
declare void @g()

define void @f() {
  call void @g() "function-inline-cost-multiplier"="2"
  ret void
}
;; asm | quiet
;; has call
