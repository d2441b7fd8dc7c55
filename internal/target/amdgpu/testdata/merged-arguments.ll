; Neighbouring arguments come in one scalar load. It spares its address, which a replay would need.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %a, i32 %b) {
  %sum = add i32 %a, %b
  store i32 %sum, ptr addrspace(1) %out
  ret void
}

;; asm -mcpu=gfx942 | grep ^\s+(s|v|global|ds|flat)_
;   s_load_dwordx4 s[4:7], s[0:1], 0x0
;   s_waitcnt lgkmcnt(0)
;   s_add_i32 s0, s6, s7
;   v_mov_b32 v0, s0
;   v_mov_b32 v1, 0
;   global_store_dword v1, v0, s[4:5]
;   s_endpgm
;; has s_load_dwordx4
;; lacks s_load_dwordx4 s\[0:
