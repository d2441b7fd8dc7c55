; The two usual ways through a loop keep their own ends, so that neither takes a further jump.
define void @f(ptr %p, ptr %q) {
  br label %loop
loop:
  %c = load volatile i1, ptr %p
  br i1 %c, label %a, label %b
a:
  store volatile i8 1, ptr %q
  store volatile i32 12345, ptr %p
  br label %loop
b:
  store volatile i8 2, ptr %q
  store volatile i32 12345, ptr %p
  br label %loop
}

;; asm | quiet
;; has (?s)12345.*12345
