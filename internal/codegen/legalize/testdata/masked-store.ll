; Without masked stores there is still no branch: a lane that is off is stored to the stack.
define void @f(ptr %in, ptr %out) {
  %x = load <2 x i64>, ptr %in, align 1
  %mask = icmp slt <2 x i64> %x, zeroinitializer
  call void @llvm.masked.store.v2i64.p0(<2 x i64> %x, ptr %out, i32 8, <2 x i1> %mask)
  ret void
}

;; asm | grep cmov|\bj
;   cmovneq %rsi, %rcx
;   cmoveq %rax, %rsi
;; has cmov
;; lacks \bj

;; run
