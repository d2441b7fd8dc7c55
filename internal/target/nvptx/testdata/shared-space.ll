; A generic pointer that can only lie in shared memory is accessed there.
target triple = "nvptx64-nvidia-cuda"

@tile = internal addrspace(3) global [32 x i32] undef

define ptx_kernel void @k(i32 %i) {
  %generic = addrspacecast ptr addrspace(3) @tile to ptr
  %at = getelementptr i32, ptr %generic, i32 %i
  store volatile i32 1, ptr %at
  ret void
}

;; asm -mcpu=sm_80 | grep ^\s+[a-z]
;   ld.param.b32 %r1, [k_param_0];
;   mul.wide.s32 %rd2, %r1, 4;
;   mov.b64 %rd3, tile;
;   add.s64 %rd4, %rd2, %rd3;
;   st.volatile.shared.b32 [%rd4], 1;
;   ret;
;; has st.*shared
;; lacks cvta
