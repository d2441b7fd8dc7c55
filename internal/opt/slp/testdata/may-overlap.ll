; A store may change what the next lane loads, so the lanes stay apart.
define void @f(ptr %in, ptr %out) {
  %x0.at = getelementptr inbounds i32, ptr %in, i64 1
  %x0 = load i32, ptr %x0.at
  %y0.at = getelementptr inbounds i32, ptr %in, i64 4
  %y0 = load i32, ptr %y0.at
  %r0 = add i32 %y0, %x0
  %o0.at = getelementptr inbounds i32, ptr %out, i64 0
  store i32 %r0, ptr %o0.at
  %x1.at = getelementptr inbounds i32, ptr %in, i64 0
  %x1 = load i32, ptr %x1.at
  %y1.at = getelementptr inbounds i32, ptr %in, i64 5
  %y1 = load i32, ptr %y1.at
  %r1 = sub i32 %x1, %y1
  %o1.at = getelementptr inbounds i32, ptr %out, i64 1
  store i32 %r1, ptr %o1.at
  %x2.at = getelementptr inbounds i32, ptr %in, i64 3
  %x2 = load i32, ptr %x2.at
  %y2.at = getelementptr inbounds i32, ptr %in, i64 6
  %y2 = load i32, ptr %y2.at
  %r2 = add i32 %y2, %x2
  %o2.at = getelementptr inbounds i32, ptr %out, i64 2
  store i32 %r2, ptr %o2.at
  %x3.at = getelementptr inbounds i32, ptr %in, i64 2
  %x3 = load i32, ptr %x3.at
  %y3.at = getelementptr inbounds i32, ptr %in, i64 7
  %y3 = load i32, ptr %y3.at
  %r3 = sub i32 %x3, %y3
  %o3.at = getelementptr inbounds i32, ptr %out, i64 3
  store i32 %r3, ptr %o3.at
  ret void
}

;; ir -mcpu=haswell -passes=slp-vectorize | quiet
;; lacks store <
