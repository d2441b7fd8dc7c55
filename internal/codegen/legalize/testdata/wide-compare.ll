; The sign of a wide integer is that of its high half.
define i1 @f(i256 %x) {
  %r = icmp slt i256 %x, 0
  ret i1 %r
}

;; after legalize | grep icmp
;   v29 = icmp slt i1 v14, 0
;; lacks select
