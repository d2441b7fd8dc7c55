; On a GPU, accesses are joined as far as they are aligned: the loads to 16 bytes, and the stores to 8.
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @f(ptr noalias %in, ptr noalias %out) {
  %x0.at = getelementptr inbounds float, ptr %in, i64 0
  %x0 = load float, ptr %x0.at, align 16
  %x1.at = getelementptr inbounds float, ptr %in, i64 1
  %x1 = load float, ptr %x1.at, align 4
  %x2.at = getelementptr inbounds float, ptr %in, i64 2
  %x2 = load float, ptr %x2.at, align 8
  %x3.at = getelementptr inbounds float, ptr %in, i64 3
  %x3 = load float, ptr %x3.at, align 4
  %sum = fadd float %x0, %x1
  %o0.at = getelementptr inbounds float, ptr %out, i64 0
  store float %sum, ptr %o0.at, align 8
  %o1.at = getelementptr inbounds float, ptr %out, i64 1
  store float %x3, ptr %o1.at, align 4
  %o2.at = getelementptr inbounds float, ptr %out, i64 2
  store float %x2, ptr %o2.at, align 4
  %o3.at = getelementptr inbounds float, ptr %out, i64 3
  store float %x0, ptr %o3.at, align 4
  ret void
}

;; asm | grep global\.
;   cvta.to.global.u64 %rd3, %rd1;
;   cvta.to.global.u64 %rd4, %rd2;
;   ld.global.v4.b32 {%r5, %r6, %r7, %r8}, [%rd3];
;   st.global.v2.b32 [%rd4], {%r9, %r8};
;   st.global.v2.b32 [%rd4+8], {%r7, %r5};
;; has ld.global.*v4
;; has st.global.v2
;; lacks st.global.v4
