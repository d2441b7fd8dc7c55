; Two shifts that become one extraction keep their value, in every width and at both ends of it.
define void @f(ptr %in, ptr %out) {
  %long = load i64, ptr %in
  %word = load i32, ptr %in
  %byte = load i8, ptr %in
  %long.up = shl i64 %long, 3
  %a = ashr i64 %long.up, 40
  %word.up = shl i32 %word, 31
  %b = ashr i32 %word.up, 31
  %word.top = shl i32 %word, 1
  %c = lshr i32 %word.top, 9
  %byte.up = shl i8 %byte, 2
  %small = ashr i8 %byte.up, 3
  %d = zext i8 %small to i32
  store i64 %a, ptr %out
  %b.at = getelementptr i32, ptr %out, i32 2
  store i32 %b, ptr %b.at
  %c.at = getelementptr i32, ptr %out, i32 3
  store i32 %c, ptr %c.at
  %d.at = getelementptr i32, ptr %out, i32 4
  store i32 %d, ptr %d.at
  ret void
}

;; run
