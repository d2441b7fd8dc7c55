; PCIe carries an atomic addition but no atomic or, which therefore becomes a loop.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %x) {
  %sum = atomicrmw add ptr addrspace(1) %p, i32 %x monotonic
  %bits = atomicrmw or ptr addrspace(1) %p, i32 %x monotonic
  ret void
}

;; asm -mcpu=gfx942 | grep atomic
;   global_atomic_add v1, v0, s[2:3] sc1
;   global_atomic_cmpswap v0, v0, v[2:3], s[2:3] sc0 sc1
;; has atomic_add
;; has atomic_cmpswap
;; lacks atomic_or
