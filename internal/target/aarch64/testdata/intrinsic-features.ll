; An intrinsic that the function's features lack is refused with the feature's name.
target triple = "aarch64-linux-gnu"

define i32 @f(i32 %sum, i64 %x) {
  %r = call i32 @llvm.aarch64.crc32cx(i32 %sum, i64 %x)
  ret i32 %r
}

;; error
; <stdin>:5:3: the intrinsic llvm.aarch64.crc32cx needs crc, which this function's CPU and target features lack
;; has needs crc

;; cost -mcpu=neoverse-n1
; @f on neoverse-n1, as written (-optimize prices what build would emit)
; %entry: 1.00 cycles, bound by integer multiply unit
;   throughput latency size
;         1.00       2    4  %r = call i32 @llvm.aarch64.crc32cx(i32 %sum, i64 %x)
;                               crc32cx w0, w0, x1
;         0.00       0    4  ret i32 %r
;                               ret
;; has crc32cx
