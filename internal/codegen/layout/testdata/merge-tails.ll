; Two ways that end in the same call share it.
declare void @first()
declare void @second()
declare void @finish(i32, i32, i32)

define void @f(i1 %c) {
  br i1 %c, label %a, label %b
a:
  call void @first()
  call void @finish(i32 1, i32 2, i32 3)
  br label %end
b:
  call void @second()
  call void @finish(i32 1, i32 2, i32 3)
  br label %end
end:
  ret void
}

;; asm
; f:
;   subq $8, %rsp
;   testb $1, %dil
;   je .LBB3_2
; .LBB3_1:
;   callq first@PLT
;   jmp .LBB3_4
; .LBB3_2:
;   callq second@PLT
; .LBB3_4:
;   movl $1, %edi
;   movl $2, %esi
;   movl $3, %edx
;   callq finish@PLT
; .LBB3_3:
;   addq $8, %rsp
;   retq
;; lacks (?s)finish.*finish

;; asm -mtriple=aarch64-linux-gnu | quiet
;; lacks (?s)finish.*finish

;; asm -mtriple=armv7-linux-gnueabihf | quiet
;; lacks (?s)finish.*finish

;; asm -O0 | quiet
;; has (?s)finish.*finish
