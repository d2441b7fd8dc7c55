; The sine and the cosine of one operand share a call.
define double @f(double %x) {
  %s = call double @llvm.sin.f64(double %x)
  %c = call double @llvm.cos.f64(double %x)
  %r = fadd double %s, %c
  ret double %r
}

;; asm | grep call
;   callq sincos@PLT
;; has sincos
