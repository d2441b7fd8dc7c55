; With afn, a vector's tanh is arithmetic. A scalar's stays a call, since the C library is as fast.
define <8 x float> @vector(<8 x float> %x) {
  %r = call afn <8 x float> @llvm.tanh.v8f32(<8 x float> %x)
  ret <8 x float> %r
}

define double @scalar(double %x) {
  %r = call afn double @llvm.tanh.f64(double %x)
  ret double %r
}

;; asm -mcpu=haswell | grep call|jmp|div
;   vdivps %ymm1, %ymm3, %ymm1
;   callq tanh@PLT
;; lacks tanhf
