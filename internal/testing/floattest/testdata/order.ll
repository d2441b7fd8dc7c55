; Each function returns 0 if its constrained operations stayed where the source has them.
; Modes and flags differ between systems, so the C half in order.c handles them.

declare void @round_up()
declare void @round_down()
declare void @clear()
declare i32 @raised()

; Equal operations on constants, in two rounding modes, give two results.
define i32 @merged() strictfp {
  call void @round_up() strictfp
  %up = call double @llvm.experimental.constrained.fdiv.f64(double 1.0, double 3.0, metadata !"round.upward", metadata !"fpexcept.ignore") strictfp
  call void @round_down() strictfp
  %down = call double @llvm.experimental.constrained.fdiv.f64(double 1.0, double 3.0, metadata !"round.downward", metadata !"fpexcept.ignore") strictfp
  %a = bitcast double %up to i64
  %b = bitcast double %down to i64
  %same = icmp eq i64 %a, %b
  %r = zext i1 %same to i32
  ret i32 %r
}

; An unused operation still raises its exception.
define i32 @deleted(double %zero) strictfp {
  call void @clear() strictfp
  %unused = call double @llvm.experimental.constrained.fdiv.f64(double 1.0, double %zero, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  %flags = call i32 @raised() strictfp
  %none = icmp eq i32 %flags, 0
  %r = zext i1 %none to i32
  ret i32 %r
}

; So does an unused call, even of a function that touches no memory.
define i32 @deleted_call(double %x) strictfp {
  call void @clear() strictfp
  %unused = call double @cbrt(double %x) strictfp nounwind willreturn memory(none)
  %flags = call i32 @raised() strictfp
  %none = icmp eq i32 %flags, 0
  %r = zext i1 %none to i32
  ret i32 %r
}

declare double @cbrt(double)

; An operation under a false condition raises nothing, and neither does one in a plain function that is called there.
define i32 @speculated(double %zero, i1 %never, ptr %p) strictfp {
entry:
  call void @clear() strictfp
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %join ]
  br i1 %never, label %then, label %join
then:
  %q = call double @llvm.experimental.constrained.fdiv.f64(double 1.0, double %zero, metadata !"round.tonearest", metadata !"fpexcept.strict") strictfp
  %s = call double @plain(double %zero) strictfp
  store volatile double %s, ptr %p
  br label %join
join:
  %x = phi double [ 0.0, %loop ], [ %q, %then ]
  store volatile double %x, ptr %p
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %done
done:
  %flags = call i32 @raised() strictfp
  ret i32 %flags
}

define internal double @plain(double %x) alwaysinline {
  %y = fmul double %x, 0x7FF0000000000000
  ret double %y
}

; A comparison is not done again where its result is used.
define i32 @repeated(double %nan) strictfp {
  %less = call i1 @llvm.experimental.constrained.fcmps.f64(double %nan, double 1.0, metadata !"olt", metadata !"fpexcept.strict") strictfp
  call void @clear() strictfp
  br i1 %less, label %wrong, label %right
wrong:
  ret i32 1
right:
  %flags = call i32 @raised() strictfp
  ret i32 %flags
}

; The product is rounded before the sum, whatever flags the calls have. Fused, the result would be 2^-60.
define i32 @fused(double %x) strictfp {
  %square = call contract double @llvm.experimental.constrained.fmul.f64(double %x, double %x, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  %rest = call contract double @llvm.experimental.constrained.fsub.f64(double %square, double 0x3FF0000000800000, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  %bits = bitcast double %rest to i64
  %left = icmp ne i64 %bits, 0
  %r = zext i1 %left to i32
  ret i32 %r
}

; TestOrder runs this file. Here, the plain function stays a call, and the comparison is one that signals.
;; asm | quiet
;; has call.*plain
;; has \bcomisd
