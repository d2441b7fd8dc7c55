; A field is one instruction, on the scalar unit if it is uniform.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %x) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %x.down = lshr i32 %x, 5
  %uniform = and i32 %x.down, 127
  %lane.down = lshr i32 %lane, 2
  %own = and i32 %lane.down, 7
  %both = xor i32 %uniform, %own
  store i32 %both, ptr addrspace(1) %out
  ret void
}

;; asm -mcpu=gfx942 | grep ^\s+(s|v|global|ds|flat)_
;   s_load_dwordx2 s[2:3], s[0:1], 0x0
;   s_load_dword s4, s[0:1], 0x8
;   s_waitcnt lgkmcnt(0)
;   s_bfe_u32 s0, s4, 0x70005
;   v_bfe_u32 v0, v0, 2, 3
;   v_xor_b32 v0, s0, v0
;   v_mov_b32 v1, 0
;   global_store_dword v1, v0, s[2:3]
;   s_endpgm
;; has s_bfe_u32
;; has v_bfe_u32
