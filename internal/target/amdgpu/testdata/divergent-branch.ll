; A branch that differs by lane narrows the mask of running lanes.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %first = icmp eq i32 %lane, 0
  br i1 %first, label %write, label %done
write:
  store i32 1, ptr addrspace(1) %out
  br label %done
done:
  ret void
}

;; asm -mcpu=gfx942 | grep ^\s+(s|v|global|ds|flat)_
;   s_load_dwordx2 s[2:3], s[0:1], 0x0
;   v_cmp_eq_u32 vcc, 0, v0
;   s_and_b64 exec, exec, vcc
;   s_cbranch_execz .LBB0_2
;   v_mov_b32 v0, 1
;   v_mov_b32 v1, 0
;   s_waitcnt lgkmcnt(0)
;   global_store_dword v1, v0, s[2:3]
;   s_endpgm
;; has v_cmp
;; has exec
