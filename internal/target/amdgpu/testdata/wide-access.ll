; A vector of 16 bytes is loaded and stored whole.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %p) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr <4 x float>, ptr addrspace(1) %p, i32 %lane
  %x = load <4 x float>, ptr addrspace(1) %at
  %y = fadd <4 x float> %x, %x
  store <4 x float> %y, ptr addrspace(1) %at
  ret void
}

;; asm -mcpu=gfx942 | grep ^\s+(s|v|global|ds|flat)_
;   s_load_dwordx2 s[2:3], s[0:1], 0x0
;   v_lshlrev_b32 v1, 4, v0
;   s_waitcnt lgkmcnt(0)
;   global_load_dwordx4 v[2:5], v1, s[2:3]
;   s_waitcnt vmcnt(0)
;   v_add_f32 v6, v2, v2
;   v_add_f32 v7, v3, v3
;   v_add_f32 v8, v4, v4
;   v_add_f32 v9, v5, v5
;   v_lshlrev_b32 v0, 4, v0
;   global_store_dwordx4 v0, v[6:9], s[2:3]
;   s_endpgm
;; has global_load_dwordx4
;; has global_store_dwordx4
