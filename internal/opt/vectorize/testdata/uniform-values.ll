; What is the same in every lane stays a scalar: here a load that a store may overlap, and the arithmetic on it.
define void @f(ptr %in, ptr %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %k = load i32, ptr %in
  %square = mul i32 %k, %k
  %x = trunc i64 %i to i32
  %y = xor i32 %x, %square
  %to = getelementptr inbounds i32, ptr %out, i64 %i
  store i32 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 61
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

;; ir -mcpu=haswell -force-vector-width=8 | quiet
;; has xor <8 x i32>
;; lacks mul <8 x i32>|gather
;; run -force-vector-width=8
