; The counter starts at 0 and stays below n, so it never wraps, and is in bounds.
define void @up(ptr %x, i64 %n) {
entry:
  br label %test
test:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i64 %i, %n
  br i1 %more, label %check, label %done
check:
  %inside = icmp ult i64 %i, %n
  br i1 %inside, label %body, label %fail
body:
  %next = add i64 %i, 1
  br label %test
done:
  ret void
fail:
  unreachable
}

; The same where the test is at the bottom.
define void @rotated(ptr %x, i64 %n) {
entry:
  %any = icmp sgt i64 %n, 0
  br i1 %any, label %check, label %done
check:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %inside = icmp ult i64 %i, %n
  br i1 %inside, label %body, label %fail
body:
  %next = add i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %check, label %done
done:
  ret void
fail:
  unreachable
}

; A counter that falls from n-1 to 0.
define void @down(ptr %x, i32 %length) {
entry:
  %n = zext i32 %length to i64
  %last = add i64 %n, -1
  br label %test
test:
  %i = phi i64 [ %last, %entry ], [ %next, %body ]
  %more = icmp sge i64 %i, 0
  br i1 %more, label %check, label %done
check:
  %inside = icmp ult i64 %i, %n
  br i1 %inside, label %body, label %fail
body:
  %next = add i64 %i, -1
  br label %test
done:
  ret void
fail:
  unreachable
}

; While i+4 <= n, the element i+3 is in bounds.
define void @window(ptr %x, i32 %length) {
entry:
  %n = zext i32 %length to i64
  br label %test
test:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %next = add i64 %i, 4
  %more = icmp sle i64 %next, %n
  br i1 %more, label %check, label %done
check:
  %fourth = add i64 %i, 3
  %inside = icmp ult i64 %fourth, %n
  br i1 %inside, label %body, label %fail
body:
  br label %test
done:
  ret void
fail:
  unreachable
}

; Steps of 2 may wrap round an n near the greatest integer, so this check stays.
define void @wraps(ptr %x, i64 %n) {
entry:
  br label %test
test:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i64 %i, %n
  br i1 %more, label %check, label %done
check:
  %needed = icmp ult i64 %i, %n
  br i1 %needed, label %body, label %fail
body:
  %next = add i64 %i, 2
  br label %test
done:
  ret void
fail:
  unreachable
}

;; ir -passes=remove-checks | grep define|ult
; define void @up(ptr %x, i64 %n) {
; define void @rotated(ptr %x, i64 %n) {
; define void @down(ptr %x, i32 %length) {
; define void @window(ptr %x, i32 %length) {
; define void @wraps(ptr %x, i64 %n) {
;   %needed = icmp ult i64 %i, %n
;; lacks inside
;; has needed
