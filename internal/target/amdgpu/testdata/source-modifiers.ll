; A negation and an absolute value are free on the sources of a multiply-add.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, float %x) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %y = uitofp i32 %lane to float
  %size = call float @llvm.fabs.f32(float %x)
  %product = fmul contract float %size, %y
  %rest = fsub contract float %product, %y
  store float %rest, ptr addrspace(1) %out
  ret void
}

;; asm -mcpu=gfx942 | grep ^\s+(s|v|global|ds|flat)_
;   s_load_dwordx2 s[2:3], s[0:1], 0x0
;   s_load_dword s4, s[0:1], 0x8
;   v_cvt_f32_u32 v0, v0
;   s_waitcnt lgkmcnt(0)
;   v_fma_f32 v0, |s4|, v0, -v0
;   v_mov_b32 v1, 0
;   global_store_dword v1, v0, s[2:3]
;   s_endpgm
;; has v_fma_f32 .*\|.*-v
;; lacks v_mul
