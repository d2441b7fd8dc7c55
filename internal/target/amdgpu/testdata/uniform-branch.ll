; A branch that all lanes agree on leaves the mask of running lanes alone.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %x) {
entry:
  %first = icmp eq i32 %x, 0
  br i1 %first, label %write, label %done
write:
  store i32 1, ptr addrspace(1) %out
  br label %done
done:
  ret void
}

;; asm -mcpu=gfx942 | grep ^\s+(s|v|global|ds|flat)_
;   s_load_dwordx2 s[2:3], s[0:1], 0x0
;   s_load_dword s4, s[0:1], 0x8
;   s_waitcnt lgkmcnt(0)
;   s_cmp_eq_u32 s4, 0
;   s_cbranch_scc0 .LBB0_2
;   v_mov_b32 v0, 1
;   v_mov_b32 v1, 0
;   global_store_dword v1, v0, s[2:3]
;   s_endpgm
;; has s_cbranch_scc
;; lacks exec
