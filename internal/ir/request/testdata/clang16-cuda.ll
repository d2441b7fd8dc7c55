; What clang-16 writes for --cuda-device-only -nocudainc -nocudalib --cuda-gpu-arch=sm_80
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"
define dso_local void @_Z1kPf(ptr nocapture noundef writeonly %0) local_unnamed_addr #0 {
  store float 1.000000e+00, ptr %0, align 4, !tbaa !7
  ret void
}
attributes #0 = { mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: write) "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx42,+sm_80" }
!nvvm.annotations = !{!0, !1, !2}
!llvm.module.flags = !{!3, !4, !5}
!llvm.ident = !{!6}
!0 = !{ptr @_Z1kPf, !"kernel", i32 1}
!1 = !{ptr @_Z1kPf, !"maxntidx", i32 128}
!2 = !{ptr @_Z1kPf, !"minctasm", i32 2}
!3 = !{i32 1, !"wchar_size", i32 4}
!4 = !{i32 4, !"nvvm-reflect-ftz", i32 0}
!5 = !{i32 7, !"frame-pointer", i32 2}
!6 = !{!"Debian clang version 16.0.6 (15~deb12u1)"}
!7 = !{!8, !8, i64 0}
!8 = !{!"float", !9, i64 0}
!9 = !{!"omnipotent char", !10, i64 0}
!10 = !{!"Simple C++ TBAA"}

;; asm | quiet

;; ir | grep define
; define dso_local ptx_kernel void @_Z1kPf(ptr captures(none) %v0) mustprogress nounwind willreturn memory(argmem: write) "frame-pointer"="all" "no-trapping-math"="true" "nvvm.maxntid"="128" "nvvm.minctasm"="2" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx42,+sm_80" {
;; has "nvvm.maxntid"="128" "nvvm.minctasm"="2"
