; An older processor cannot launch blocks in clusters.
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @k() "nvvm.cluster_dim"="2,1,1" {
  ret void
}

;; error -mcpu=sm_80
; <stdin>:4:1: the attribute nvvm.cluster_dim needs sm_90, and the processor is sm_80
;; has needs sm_90
