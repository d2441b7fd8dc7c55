; ModuleID = 'pixels.c'
source_filename = "pixels.c"

@main.rgb = internal global [3003 x i8] zeroinitializer, align 16
@main.gray = internal global [1001 x i8] zeroinitializer, align 16
@main.bright = internal global [1001 x i8] zeroinitializer, align 16
@main.bins = internal global [256 x i32] zeroinitializer, align 16
@.str = private unnamed_addr constant [61 x i8] c"brightening moved the image by %u, and made %u pixels white\0A\00", align 1

; Function Attrs: nofree noinline norecurse nosync nounwind memory(argmem: readwrite) uwtable
define dso_local void @to_gray(i64 noundef %n, ptr noalias noundef writeonly captures(none) %gray, ptr noalias noundef readonly captures(none) %rgb) local_unnamed_addr #0 {
entry:
  %cmp22 = icmp sgt i64 %n, 0
  br i1 %cmp22, label %for.body, label %for.cond.cleanup

for.cond.cleanup:                                 ; preds = %for.body, %entry
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.023 = phi i64 [ %inc, %for.body ], [ 0, %entry ]
  %mul = mul nuw nsw i64 %i.023, 3
  %arrayidx = getelementptr inbounds nuw i8, ptr %rgb, i64 %mul
  %0 = load i8, ptr %arrayidx, align 1, !tbaa !8
  %conv = zext i8 %0 to i16
  %mul1 = mul nuw nsw i16 %conv, 54
  %arrayidx3 = getelementptr inbounds nuw i8, ptr %arrayidx, i64 1
  %1 = load i8, ptr %arrayidx3, align 1, !tbaa !8
  %conv4 = zext i8 %1 to i16
  %mul5 = mul nuw i16 %conv4, 183
  %add6 = add nuw i16 %mul5, %mul1
  %arrayidx9 = getelementptr inbounds nuw i8, ptr %arrayidx, i64 2
  %2 = load i8, ptr %arrayidx9, align 1, !tbaa !8
  %conv10 = zext i8 %2 to i16
  %mul11 = mul nuw nsw i16 %conv10, 19
  %add12 = add nuw i16 %add6, %mul11
  %shr = lshr i16 %add12, 8
  %conv13 = trunc nuw i16 %shr to i8
  %arrayidx14 = getelementptr inbounds nuw i8, ptr %gray, i64 %i.023
  store i8 %conv13, ptr %arrayidx14, align 1, !tbaa !8
  %inc = add nuw nsw i64 %i.023, 1
  %exitcond.not = icmp eq i64 %inc, %n
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !9
}

; Function Attrs: nofree noinline norecurse nosync nounwind memory(argmem: readwrite) uwtable
define dso_local void @brighten(i64 noundef %n, ptr noundef captures(none) %pixels, i8 noundef zeroext %amount) local_unnamed_addr #0 {
entry:
  %cmp18 = icmp sgt i64 %n, 0
  br i1 %cmp18, label %for.body.lr.ph, label %for.cond.cleanup

for.body.lr.ph:                                   ; preds = %entry
  %conv1 = zext i8 %amount to i32
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body, %entry
  ret void

for.body:                                         ; preds = %for.body.lr.ph, %for.body
  %i.019 = phi i64 [ 0, %for.body.lr.ph ], [ %inc, %for.body ]
  %arrayidx = getelementptr inbounds nuw i8, ptr %pixels, i64 %i.019
  %0 = load i8, ptr %arrayidx, align 1, !tbaa !8
  %conv = zext i8 %0 to i32
  %add = add nuw nsw i32 %conv, %conv1
  %spec.select17 = tail call i32 @llvm.umin.i32(i32 %add, i32 255)
  %spec.select = trunc nuw i32 %spec.select17 to i8
  store i8 %spec.select, ptr %arrayidx, align 1, !tbaa !8
  %inc = add nuw nsw i64 %i.019, 1
  %exitcond.not = icmp eq i64 %inc, %n
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !12
}

; Function Attrs: nofree noinline norecurse nosync nounwind memory(argmem: read) uwtable
define dso_local i32 @distance(i64 noundef %n, ptr noundef readonly captures(none) %x, ptr noundef readonly captures(none) %y) local_unnamed_addr #1 {
entry:
  %cmp26 = icmp sgt i64 %n, 0
  br i1 %cmp26, label %for.body, label %for.cond.cleanup

for.cond.cleanup:                                 ; preds = %for.body, %entry
  %sum.0.lcssa = phi i32 [ 0, %entry ], [ %add, %for.body ]
  ret i32 %sum.0.lcssa

for.body:                                         ; preds = %entry, %for.body
  %i.028 = phi i64 [ %inc, %for.body ], [ 0, %entry ]
  %sum.027 = phi i32 [ %add, %for.body ], [ 0, %entry ]
  %arrayidx = getelementptr inbounds nuw i8, ptr %x, i64 %i.028
  %0 = load i8, ptr %arrayidx, align 1, !tbaa !8
  %conv = zext i8 %0 to i32
  %arrayidx1 = getelementptr inbounds nuw i8, ptr %y, i64 %i.028
  %1 = load i8, ptr %arrayidx1, align 1, !tbaa !8
  %conv2 = zext i8 %1 to i32
  %cmp3 = icmp ugt i8 %0, %1
  %sub = sub nsw i32 %conv, %conv2
  %sub13 = sub nsw i32 %conv2, %conv
  %cond = select i1 %cmp3, i32 %sub, i32 %sub13
  %add = add i32 %cond, %sum.027
  %inc = add nuw nsw i64 %i.028, 1
  %exitcond.not = icmp eq i64 %inc, %n
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !13
}

; Function Attrs: nofree noinline norecurse nosync nounwind memory(argmem: readwrite) uwtable
define dso_local void @histogram(i64 noundef %n, ptr noalias noundef captures(none) %bins, ptr noalias noundef readonly captures(none) %pixels) local_unnamed_addr #0 {
entry:
  %cmp5 = icmp sgt i64 %n, 0
  br i1 %cmp5, label %for.body, label %for.cond.cleanup

for.cond.cleanup:                                 ; preds = %for.body, %entry
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.06 = phi i64 [ %inc2, %for.body ], [ 0, %entry ]
  %arrayidx = getelementptr inbounds nuw i8, ptr %pixels, i64 %i.06
  %0 = load i8, ptr %arrayidx, align 1, !tbaa !8
  %idxprom = zext i8 %0 to i64
  %arrayidx1 = getelementptr inbounds nuw i32, ptr %bins, i64 %idxprom
  %1 = load i32, ptr %arrayidx1, align 4, !tbaa !4
  %inc = add i32 %1, 1
  store i32 %inc, ptr %arrayidx1, align 4, !tbaa !4
  %inc2 = add nuw nsw i64 %i.06, 1
  %exitcond.not = icmp eq i64 %inc2, %n
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !14
}

; Function Attrs: nofree noinline nounwind uwtable
define dso_local noundef i32 @main() local_unnamed_addr #2 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  tail call void @to_gray(i64 noundef 1001, ptr noundef nonnull @main.gray, ptr noundef nonnull @main.rgb)
  tail call void @to_gray(i64 noundef 1001, ptr noundef nonnull @main.bright, ptr noundef nonnull @main.rgb)
  tail call void @brighten(i64 noundef 1001, ptr noundef nonnull @main.bright, i8 noundef zeroext 100)
  tail call void @histogram(i64 noundef 1001, ptr noundef nonnull @main.bins, ptr noundef nonnull @main.bright)
  %call = tail call i32 @distance(i64 noundef 1001, ptr noundef nonnull @main.gray, ptr noundef nonnull @main.bright)
  %0 = load i32, ptr getelementptr inbounds nuw (i8, ptr @main.bins, i64 1020), align 4, !tbaa !4
  %call1 = tail call i32 (ptr, ...) @printf(ptr noundef nonnull dereferenceable(1) @.str, i32 noundef %call, i32 noundef %0)
  ret i32 0

for.body:                                         ; preds = %entry, %for.body
  %indvars.iv = phi i64 [ 0, %entry ], [ %indvars.iv.next, %for.body ]
  %1 = mul nuw nsw i64 %indvars.iv, %indvars.iv
  %2 = trunc nuw i64 %1 to i32
  %div = udiv i32 %2, 7
  %conv = trunc i32 %div to i8
  %arrayidx = getelementptr inbounds nuw i8, ptr @main.rgb, i64 %indvars.iv
  store i8 %conv, ptr %arrayidx, align 1, !tbaa !8
  %indvars.iv.next = add nuw nsw i64 %indvars.iv, 1
  %exitcond.not = icmp eq i64 %indvars.iv.next, 3003
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !15
}

; Function Attrs: nofree nounwind
declare noundef i32 @printf(ptr noundef readonly captures(none), ...) local_unnamed_addr #3

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.umin.i32(i32, i32) #4

attributes #0 = { nofree noinline norecurse nosync nounwind memory(argmem: readwrite) uwtable "min-legal-vector-width"="0" "no-infs-fp-math"="true" "no-nans-fp-math"="true" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #1 = { nofree noinline norecurse nosync nounwind memory(argmem: read) uwtable "min-legal-vector-width"="0" "no-infs-fp-math"="true" "no-nans-fp-math"="true" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #2 = { nofree noinline nounwind uwtable "min-legal-vector-width"="0" "no-infs-fp-math"="true" "no-nans-fp-math"="true" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #3 = { nofree nounwind "no-infs-fp-math"="true" "no-nans-fp-math"="true" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #4 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }

!llvm.module.flags = !{!0, !1, !2, !3}
!llvm.errno.tbaa = !{!4}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"PIE Level", i32 2}
!3 = !{i32 7, !"uwtable", i32 2}
!4 = !{!5, !5, i64 0}
!5 = !{!"int", !6, i64 0}
!6 = !{!"omnipotent char", !7, i64 0}
!7 = !{!"Simple C/C++ TBAA"}
!8 = !{!6, !6, i64 0}
!9 = distinct !{!9, !10, !11}
!10 = !{!"llvm.loop.mustprogress"}
!11 = !{!"llvm.loop.unroll.disable"}
!12 = distinct !{!12, !10, !11}
!13 = distinct !{!13, !10, !11}
!14 = distinct !{!14, !10, !11}
!15 = distinct !{!15, !10, !11}
