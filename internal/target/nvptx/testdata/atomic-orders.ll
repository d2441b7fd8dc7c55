; Atomics follow NVIDIA's ABI: only a sequentially consistent one has a fence, which does its releasing too.
target triple = "nvptx64-nvidia-cuda"

define void @f(ptr %p) {
  %a = atomicrmw add ptr %p, i32 1 monotonic
  %b = atomicrmw add ptr %p, i32 2 acq_rel
  %c = atomicrmw add ptr %p, i32 3 syncscope("device") seq_cst
  store atomic i32 4, ptr %p seq_cst, align 4
  ret void
}

;; asm -mcpu=sm_80 | grep atom|fence|st\.
;   atom.relaxed.sys.add.u32 %r2, [%rd1], 1;
;   atom.acq_rel.sys.add.u32 %r3, [%rd1], 2;
;   fence.sc.gpu;
;   atom.acquire.gpu.add.u32 %r4, [%rd1], 3;
;   fence.sc.sys;
;   st.relaxed.sys.b32 [%rd1], 4;
;; has (?s)atom.relaxed.sys.*atom.acq_rel.sys.*fence.sc.gpu;\s+atom.acquire.gpu.*fence.sc.sys;\s+st.relaxed.sys
;; lacks (?s)fence.*atom.acq_rel
