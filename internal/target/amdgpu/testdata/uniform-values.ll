; What all lanes agree on is computed once, in scalar registers.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %a, i32 %b) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %uniform = mul i32 %a, %b
  %own = add i32 %uniform, %lane
  store i32 %own, ptr addrspace(1) %out
  ret void
}

;; asm -mcpu=gfx942 | grep ^\s+(s|v|global|ds|flat)_
;   s_load_dwordx4 s[4:7], s[0:1], 0x0
;   s_waitcnt lgkmcnt(0)
;   s_mul_i32 s0, s6, s7
;   v_add_u32 v0, s0, v0
;   v_mov_b32 v1, 0
;   global_store_dword v1, v0, s[4:5]
;   s_endpgm
;; has s_mul_i32
;; has v_add_u32
;; lacks v_mul
