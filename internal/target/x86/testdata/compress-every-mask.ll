; Under every mask, a compressing store writes its lanes and nothing beside them.
define void @f(ptr %in, ptr %out) {
entry:
  %at = getelementptr i8, ptr %out, i32 32
  %result = getelementptr i8, ptr %out, i32 128
  br label %loop
loop:
  %bits = phi i8 [ 0, %entry ], [ %next, %loop ]
  %hash0 = phi <24 x i32> [ zeroinitializer, %entry ], [ %hash4, %loop ]
  %mask8 = bitcast i8 %bits to <8 x i1>
  %mask4 = shufflevector <8 x i1> %mask8, <8 x i1> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %mask2 = shufflevector <8 x i1> %mask8, <8 x i1> poison, <2 x i32> <i32 0, i32 1>

  %from1 = getelementptr i8, ptr %in, i32 32
  %x1 = load <8 x i32>, ptr %from1, align 4
  call void @llvm.masked.compressstore.v8i32(<8 x i32> %x1, ptr %at, <8 x i1> %mask8)
  %seen1 = load <24 x i32>, ptr %out, align 4
  %scaled1 = mul <24 x i32> %hash0, splat (i32 31)
  %hash1 = add <24 x i32> %scaled1, %seen1

  %from2 = getelementptr i8, ptr %in, i32 64
  %x2 = load <4 x i32>, ptr %from2, align 4
  call void @llvm.masked.compressstore.v4i32(<4 x i32> %x2, ptr %at, <4 x i1> %mask4)
  %seen2 = load <24 x i32>, ptr %out, align 4
  %scaled2 = mul <24 x i32> %hash1, splat (i32 31)
  %hash2 = add <24 x i32> %scaled2, %seen2

  %from3 = getelementptr i8, ptr %in, i32 96
  %x3 = load <4 x i64>, ptr %from3, align 4
  call void @llvm.masked.compressstore.v4i64(<4 x i64> %x3, ptr %at, <4 x i1> %mask4)
  %seen3 = load <24 x i32>, ptr %out, align 4
  %scaled3 = mul <24 x i32> %hash2, splat (i32 31)
  %hash3 = add <24 x i32> %scaled3, %seen3

  %from4 = getelementptr i8, ptr %in, i32 128
  %x4 = load <2 x i64>, ptr %from4, align 4
  call void @llvm.masked.compressstore.v2i64(<2 x i64> %x4, ptr %at, <2 x i1> %mask2)
  %seen4 = load <24 x i32>, ptr %out, align 4
  %scaled4 = mul <24 x i32> %hash3, splat (i32 31)
  %hash4 = add <24 x i32> %scaled4, %seen4

  %next = add i8 %bits, 1
  %done = icmp eq i8 %next, 0
  br i1 %done, label %exit, label %loop
exit:
  store <24 x i32> %hash4, ptr %result, align 4
  ret void
}

;; run
