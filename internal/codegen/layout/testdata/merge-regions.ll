; Equal calls that do not return become one, and then so do the tests that lead to them. No trap follows such a call.
declare void @fail(i32) noreturn
declare i32 @first()
declare i32 @second()

define void @f(i1 %c) {
  br i1 %c, label %a, label %b
a:
  %x = call i32 @first()
  %x.odd = add i32 %x, 77
  %x.bad = icmp ugt i32 %x.odd, 1000
  br i1 %x.bad, label %a.fail, label %end
a.fail:
  call void @fail(i32 7)
  unreachable
b:
  %y = call i32 @second()
  %y.odd = add i32 %y, 77
  %y.bad = icmp ugt i32 %y.odd, 1000
  br i1 %y.bad, label %b.fail, label %end
b.fail:
  call void @fail(i32 7)
  unreachable
end:
  ret void
}

;; asm
; f:
;   subq $8, %rsp
;   testb $1, %dil
;   je .LBB3_3
; .LBB3_1:
;   callq first@PLT
;   jmp .LBB3_6
; .LBB3_3:
;   callq second@PLT
; .LBB3_6:
;   addl $77, %eax
;   cmpl $1000, %eax
;   ja .LBB3_4
; .LBB3_5:
;   addq $8, %rsp
;   retq
; .LBB3_4:
;   movl $7, %edi
;   callq fail@PLT
;; lacks (?s)fail.*fail
;; lacks (?s)cmp.*cmp
;; lacks ud2
