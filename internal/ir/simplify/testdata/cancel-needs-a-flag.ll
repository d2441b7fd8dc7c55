; A right shift undoes a left one only if a flag says that no bits were lost.
define i32 @flagged(i32 %x, i32 %n) {
  %up = shl nuw i32 %x, %n
  %undone = lshr i32 %up, %n
  ret i32 %undone
}
define i32 @wrong_flag(i32 %x, i32 %n) {
  %up = shl nsw i32 %x, %n
  %kept = lshr i32 %up, %n
  ret i32 %kept
}

;; ir -passes=simplify
; define i32 @flagged(i32 %x, i32 %n) {
; b0:
;   ret i32 %x
; }
; define i32 @wrong_flag(i32 %x, i32 %n) {
; b0:
;   %up = shl nsw i32 %x, %n
;   %kept = lshr i32 %up, %n
;   ret i32 %kept
; }
;; has ret i32 %x
;; has %kept = lshr
