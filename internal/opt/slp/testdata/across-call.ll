; A call may not return, so no load moves ahead of it and no store behind it.
declare void @leave()

define void @f(ptr noalias %in, ptr noalias %out) {
  %x0.at = getelementptr inbounds i32, ptr %in, i64 0
  %x0 = load i32, ptr %x0.at
  %p0 = xor i32 %x0, 5
  %o0.at = getelementptr inbounds i32, ptr %out, i64 0
  store i32 %p0, ptr %o0.at
  call void @leave()
  %x1.at = getelementptr inbounds i32, ptr %in, i64 1
  %x1 = load i32, ptr %x1.at
  %p1 = xor i32 %x1, 6
  %o1.at = getelementptr inbounds i32, ptr %out, i64 1
  store i32 %p1, ptr %o1.at
  call void @leave()
  %x2.at = getelementptr inbounds i32, ptr %in, i64 2
  %x2 = load i32, ptr %x2.at
  %p2 = xor i32 %x2, 7
  %o2.at = getelementptr inbounds i32, ptr %out, i64 2
  store i32 %p2, ptr %o2.at
  call void @leave()
  %x3.at = getelementptr inbounds i32, ptr %in, i64 3
  %x3 = load i32, ptr %x3.at
  %p3 = xor i32 %x3, 8
  %o3.at = getelementptr inbounds i32, ptr %out, i64 3
  store i32 %p3, ptr %o3.at
  ret void
}

;; ir -mcpu=haswell -passes=slp-vectorize | quiet
;; lacks x i32>
