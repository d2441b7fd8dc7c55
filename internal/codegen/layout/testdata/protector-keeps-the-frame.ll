; A stack protector stores its guard on entry, so the frame is made there.
declare i32 @work(ptr)

define i32 @f(ptr %p) sspreq {
entry:
  %none = icmp eq ptr %p, null
  br i1 %none, label %end, label %call
call:
  %x = call i32 @work(ptr %p)
  %y = load i32, ptr %p
  %sum = add i32 %x, %y
  br label %end
end:
  %r = phi i32 [ 0, %entry ], [ %sum, %call ]
  ret i32 %r
}

;; asm | quiet
;; has (?s)^f:\s+push
