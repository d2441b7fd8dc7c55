; A lane is followed through a shuffle to the scalar that was inserted.
define i32 @f(<4 x i32> %v, i32 %x) {
  %with = insertelement <4 x i32> %v, i32 %x, i32 1
  %reversed = shufflevector <4 x i32> %with, <4 x i32> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  %r = extractelement <4 x i32> %reversed, i32 2
  ret i32 %r
}

;; ir -passes=simplify
; define i32 @f(<4 x i32> %v, i32 %x) {
; b0:
;   ret i32 %x
; }
;; has ret i32 %x
