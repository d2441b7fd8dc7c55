; A count that is a multiple of the width shifts nothing, however wide a constant it is.
define void @f(ptr %in, ptr %out) {
  %in1 = getelementptr i8, ptr %in, i32 32
  %out1 = getelementptr i8, ptr %out, i32 32
  %high = load i256, ptr %in
  %low = load i256, ptr %in1
  %right = call i256 @llvm.fshr.i256(i256 %high, i256 %low, i256 85070591730234615865843651857942052864)
  %left = call i256 @llvm.fshl.i256(i256 %high, i256 %low, i256 85070591730234615865843651857942052864)
  store i256 %right, ptr %out
  store i256 %left, ptr %out1
  ret void
}

;; run
