; A store of a byte may change the pointer in the struct, so that is loaded again in each iteration.
define void @fill(ptr %buffer, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %data = load ptr, ptr %buffer
  %to = getelementptr inbounds i8, ptr %data, i64 %i
  %byte = trunc i64 %i to i8
  store i8 %byte, ptr %to
  %next = add nuw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; With the bound in the struct, the loop looks like a search.
define void @count(ptr %list, ptr %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %to = getelementptr inbounds i64, ptr %out, i64 %i
  store i64 %i, ptr %to
  %next = add nuw i64 %i, 1
  %length = load i64, ptr %list
  %more = icmp slt i64 %next, %length
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

;; explain -mcpu=haswell | grep ^@|^  [a-z]
; @fill, loop %loop at line 5: scalar
;   it loads a pointer or a bound anew in each iteration, since a store may change it
;   at:  %data = load ptr, ptr %buffer
;   and: store i8 %byte, ptr %to
;   try: load the pointer or the bound into a local variable before the loop; or restrict on %buffer (noalias in IR; only if no other pointer reaches that memory)
; @count, loop %loop at line 22: scalar
;   it loads a pointer or a bound anew in each iteration, since a store may change it
;   at:  %length = load i64, ptr %list
;   and: store i64 %i, ptr %to
;   try: load the pointer or the bound into a local variable before the loop; or restrict on %list (noalias in IR; only if no other pointer reaches that memory)
;; has anew in each iteration.*\n  at:  %data = load .*\n  and: store i8 .*\n  try: load .* local variable.*; or restrict on %buffer
;; has anew in each iteration.*\n  at:  %length = load .*\n  and: store i64 .*\n  try: load
;; lacks unmapped
