; After 7 < n, the check 3 < n passes. The check 9 < n may not.
define void @bytes(i64 %n) {
entry:
  %has8 = icmp ugt i64 %n, 7
  br i1 %has8, label %second, label %fail
second:
  %has4 = icmp ult i64 3, %n
  br i1 %has4, label %third, label %fail
third:
  %has10 = icmp ult i64 9, %n
  br i1 %has10, label %done, label %fail
done:
  ret void
fail:
  call void @llvm.trap()
  unreachable
}

;; ir -passes=remove-checks | grep icmp
;   %has8 = icmp ugt i64 %n, 7
;   %has10 = icmp ugt i64 %n, 9
;; lacks has4
;; has has10
