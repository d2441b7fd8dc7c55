; Seven bytes are two moves of four that overlap. Both loads come first, so the areas may overlap too.
define void @f(ptr %in, ptr %out) {
  call void @llvm.memmove.p0.p0.i64(ptr %out, ptr %in, i64 7, i1 false)
  ret void
}

;; asm
; f:
;   movl (%rdi), %eax
;   movl 3(%rdi), %ecx
;   movl %eax, (%rsi)
;   movl %ecx, 3(%rsi)
;   retq
;; lacks call

;; run -in=7 -out=7
