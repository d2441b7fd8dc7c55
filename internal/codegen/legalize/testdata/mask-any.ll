; Whether any lane of a wide mask is set: its registers are combined first, and then tested as one integer.
define i1 @f(<8 x i32> %x) {
  %mask = icmp eq <8 x i32> %x, zeroinitializer
  %r = call i1 @llvm.vector.reduce.or.v8i1(<8 x i1> %mask)
  ret i1 %r
}

;; asm
; f:
;   xorps %xmm2, %xmm2
;   pcmpeqd %xmm2, %xmm0
;   pcmpeqd %xmm2, %xmm1
;   por %xmm1, %xmm0
;   movmskps %xmm0, %eax
;   testb %al, %al
;   setne %al
;   retq
;; has movmsk
;; lacks (?s)movmsk.*movmsk
