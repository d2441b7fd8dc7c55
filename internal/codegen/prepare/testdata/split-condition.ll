; A branch on two comparisons is two branches, so the second may be skipped.
define void @f(i32 %x, i32 %y) {
  %p = icmp sgt i32 %x, 5
  %q = icmp eq i32 %y, 7
  %both = and i1 %p, %q
  br i1 %both, label %then, label %done
then:
  tail call void @g()
  br label %done
done:
  ret void
}

declare void @g()

;; asm
; f:
;   cmpl $5, %edi
;   jle .LBB0_2
; .LBB0_3:
;   cmpl $7, %esi
;   jne .LBB0_2
; .LBB0_1:
;   jmp g@PLT
; .LBB0_2:
;   retq
;; lacks \bset
