; Inline assembly is printed as it was read. What has no effect and no use goes, and nothing else moves or merges.
module asm ".section .note.example,\22\22,@note"
module asm ".text"

define i32 @f(ptr %p, i32 %x) {
  %unused = call i32 asm "incl $0", "=r,0"(i32 %x) nounwind memory(none)
  %both = call { i32, i8 } asm sideeffect "lock xaddl $0, $2", "=&r,={@ccz},=*m,0,*m,~{cc}"(ptr elementtype(i32) %p, i32 %x, ptr elementtype(i32) %p)
  %old = extractvalue { i32, i8 } %both, 0
  call void asm sideeffect alignstack inteldialect "call $0", "r|m"(ptr %p)
  ret i32 %old
}

;; ir
; define i32 @f(ptr %p, i32 %x) {
; b0:
;   %both = call { i32, i8 } asm sideeffect "lock xaddl $0, $2", "=&r,={@ccz},=*m,0,*m,~{cc}"(ptr elementtype(i32) %p, i32 %x, ptr elementtype(i32) %p)
;   %old = extractvalue { i32, i8 } %both, 0
;   call void asm sideeffect alignstack inteldialect "call $0", "r|m"(ptr %p)
;   ret i32 %old
; }
;; has lock xaddl .* "=&r,=.@ccz.,=\*m,0,\*m,~.cc."\(ptr elementtype\(i32\) %p
;; has asm sideeffect alignstack inteldialect "call \$0", "r\|m"
;; lacks incl

;; error -mtriple=nvptx64-nvidia-cuda
; <stdin>:2:12: module-level inline assembly (module asm) is not supported on this target
;; has module asm.* is not supported on this target
