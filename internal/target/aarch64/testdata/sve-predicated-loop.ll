; With SVE a whilelo gives the lanes that are left, so the last vector needs no scalar code.
target triple = "aarch64-linux-gnu"

define void @f(ptr %x, i64 %n) {
entry:
  %vscale = call i64 @llvm.vscale.i64()
  %step = shl i64 %vscale, 2
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %left = call <vscale x 4 x i1> @llvm.get.active.lane.mask.nxv4i1.i64(i64 %i, i64 %n)
  %at = getelementptr float, ptr %x, i64 %i
  %a = call <vscale x 4 x float> @llvm.masked.load.nxv4f32.p0(
    ptr align 4 %at, <vscale x 4 x i1> %left, <vscale x 4 x float> poison)
  %twice = fadd <vscale x 4 x float> %a, %a
  call void @llvm.masked.store.nxv4f32.p0(
    <vscale x 4 x float> %twice, ptr align 4 %at, <vscale x 4 x i1> %left)
  %next = add i64 %i, %step
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

;; asm -mcpu=neoverse-v2 | loop
; .LBB0_1:
;   whilelo p0.s, x9, x1
;   ld1w {z0.s}, p0/z, [x0, x9, lsl #2]
;   fadd z0.s, z0.s, z0.s
;   st1w {z0.s}, p0, [x0, x9, lsl #2]
;   add x9, x9, x8
;   cmp x9, x1
;   b.lo .LBB0_1
;; has whilelo
;; has ld1w
;; has st1w
