; ModuleID = 'columns.c'
source_filename = "columns.c"

@main.column = internal global [5000 x i32] zeroinitializer, align 16
@main.rows = internal global [5000 x i32] zeroinitializer, align 16
@main.totals = internal global [5000 x i32] zeroinitializer, align 16
@.str = private unnamed_addr constant [88 x i8] c"%ld rows are above 9000, row %ld is 1234, row %ld is the greatest, and the total is %u\0A\00", align 1

; Function Attrs: nofree noinline norecurse nosync nounwind memory(argmem: readwrite) uwtable
define dso_local i64 @select_above(i64 noundef %n, ptr noalias noundef writeonly captures(none) %rows, ptr noalias noundef readonly captures(none) %column, i32 noundef %bound) local_unnamed_addr #0 {
entry:
  %cmp8 = icmp sgt i64 %n, 0
  br i1 %cmp8, label %for.body, label %for.cond.cleanup

for.cond.cleanup:                                 ; preds = %for.inc, %entry
  %count.0.lcssa = phi i64 [ 0, %entry ], [ %count.1, %for.inc ]
  ret i64 %count.0.lcssa

for.body:                                         ; preds = %entry, %for.inc
  %i.010 = phi i64 [ %inc3, %for.inc ], [ 0, %entry ]
  %count.09 = phi i64 [ %count.1, %for.inc ], [ 0, %entry ]
  %arrayidx = getelementptr inbounds nuw i32, ptr %column, i64 %i.010
  %0 = load i32, ptr %arrayidx, align 4, !tbaa !4
  %cmp1 = icmp sgt i32 %0, %bound
  br i1 %cmp1, label %if.then, label %for.inc

if.then:                                          ; preds = %for.body
  %conv = trunc i64 %i.010 to i32
  %inc = add nsw i64 %count.09, 1
  %arrayidx2 = getelementptr inbounds i32, ptr %rows, i64 %count.09
  store i32 %conv, ptr %arrayidx2, align 4, !tbaa !4
  br label %for.inc

for.inc:                                          ; preds = %for.body, %if.then
  %count.1 = phi i64 [ %inc, %if.then ], [ %count.09, %for.body ]
  %inc3 = add nuw nsw i64 %i.010, 1
  %exitcond.not = icmp eq i64 %inc3, %n
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !8
}

; Function Attrs: nofree noinline norecurse nosync nounwind memory(argmem: read) uwtable
define dso_local range(i64 -9223372036854775808, 9223372036854775807) i64 @first_equal(i64 noundef %n, ptr noundef readonly captures(none) %column, i32 noundef %key) local_unnamed_addr #1 {
entry:
  %cmp6 = icmp sgt i64 %n, 0
  br i1 %cmp6, label %for.body, label %cleanup

for.body:                                         ; preds = %entry, %for.inc
  %i.07 = phi i64 [ %inc, %for.inc ], [ 0, %entry ]
  %arrayidx = getelementptr inbounds nuw i32, ptr %column, i64 %i.07
  %0 = load i32, ptr %arrayidx, align 4, !tbaa !4
  %cmp1 = icmp eq i32 %0, %key
  br i1 %cmp1, label %cleanup, label %for.inc

for.inc:                                          ; preds = %for.body
  %inc = add nuw nsw i64 %i.07, 1
  %exitcond.not = icmp eq i64 %inc, %n
  br i1 %exitcond.not, label %cleanup, label %for.body, !llvm.loop !11

cleanup:                                          ; preds = %for.body, %for.inc, %entry
  %1 = phi i64 [ -1, %entry ], [ -1, %for.inc ], [ %i.07, %for.body ]
  ret i64 %1
}

; Function Attrs: nofree noinline norecurse nosync nounwind memory(argmem: read) uwtable
define dso_local i64 @row_of_maximum(i64 noundef %n, ptr noundef readonly captures(none) %column) local_unnamed_addr #1 {
entry:
  %cmp9 = icmp sgt i64 %n, 0
  br i1 %cmp9, label %for.body, label %for.cond.cleanup

for.cond.cleanup:                                 ; preds = %for.body, %entry
  %row.0.lcssa = phi i64 [ -1, %entry ], [ %spec.select, %for.body ]
  ret i64 %row.0.lcssa

for.body:                                         ; preds = %entry, %for.body
  %i.012 = phi i64 [ %inc, %for.body ], [ 0, %entry ]
  %most.011 = phi i32 [ %spec.select8, %for.body ], [ -2147483648, %entry ]
  %row.010 = phi i64 [ %spec.select, %for.body ], [ -1, %entry ]
  %arrayidx = getelementptr inbounds nuw i32, ptr %column, i64 %i.012
  %0 = load i32, ptr %arrayidx, align 4, !tbaa !4
  %cmp1 = icmp sgt i32 %0, %most.011
  %spec.select = select i1 %cmp1, i64 %i.012, i64 %row.010
  %spec.select8 = tail call i32 @llvm.smax.i32(i32 %0, i32 %most.011)
  %inc = add nuw nsw i64 %i.012, 1
  %exitcond.not = icmp eq i64 %inc, %n
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !12
}

; Function Attrs: nofree noinline norecurse nosync nounwind memory(argmem: readwrite) uwtable
define dso_local void @running_total(i64 noundef %n, ptr noalias noundef writeonly captures(none) %totals, ptr noalias noundef readonly captures(none) %column) local_unnamed_addr #0 {
entry:
  %cmp5 = icmp sgt i64 %n, 0
  br i1 %cmp5, label %for.body, label %for.cond.cleanup

for.cond.cleanup:                                 ; preds = %for.body, %entry
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.07 = phi i64 [ %inc, %for.body ], [ 0, %entry ]
  %total.06 = phi i32 [ %add, %for.body ], [ 0, %entry ]
  %arrayidx = getelementptr inbounds nuw i32, ptr %column, i64 %i.07
  %0 = load i32, ptr %arrayidx, align 4, !tbaa !4
  %add = add i32 %0, %total.06
  %arrayidx1 = getelementptr inbounds nuw i32, ptr %totals, i64 %i.07
  store i32 %add, ptr %arrayidx1, align 4, !tbaa !4
  %inc = add nuw nsw i64 %i.07, 1
  %exitcond.not = icmp eq i64 %inc, %n
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !13
}

; Function Attrs: nofree noinline nounwind uwtable
define dso_local noundef i32 @main() local_unnamed_addr #2 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  tail call void @running_total(i64 noundef 5000, ptr noundef nonnull @main.totals, ptr noundef nonnull @main.column)
  %call = tail call i64 @select_above(i64 noundef 5000, ptr noundef nonnull @main.rows, ptr noundef nonnull @main.column, i32 noundef 9000)
  %call1 = tail call i64 @first_equal(i64 noundef 5000, ptr noundef nonnull @main.column, i32 noundef 1234)
  %call2 = tail call i64 @row_of_maximum(i64 noundef 5000, ptr noundef nonnull @main.column)
  %0 = load i32, ptr getelementptr inbounds nuw (i8, ptr @main.totals, i64 19996), align 4, !tbaa !4
  %call3 = tail call i32 (ptr, ...) @printf(ptr noundef nonnull dereferenceable(1) @.str, i64 noundef %call, i64 noundef %call1, i64 noundef %call2, i32 noundef %0)
  ret i32 0

for.body:                                         ; preds = %entry, %for.body
  %indvars.iv = phi i64 [ 0, %entry ], [ %indvars.iv.next, %for.body ]
  %1 = trunc i64 %indvars.iv to i32
  %2 = mul i32 %1, 7919
  %3 = add i32 %2, 13
  %rem = urem i32 %3, 10007
  %arrayidx = getelementptr inbounds nuw i32, ptr @main.column, i64 %indvars.iv
  store i32 %rem, ptr %arrayidx, align 4, !tbaa !4
  %indvars.iv.next = add nuw nsw i64 %indvars.iv, 1
  %exitcond.not = icmp eq i64 %indvars.iv.next, 5000
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !14
}

; Function Attrs: nofree nounwind
declare noundef i32 @printf(ptr noundef readonly captures(none), ...) local_unnamed_addr #3

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.smax.i32(i32, i32) #4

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
!8 = distinct !{!8, !9, !10}
!9 = !{!"llvm.loop.mustprogress"}
!10 = !{!"llvm.loop.unroll.disable"}
!11 = distinct !{!11, !9, !10}
!12 = distinct !{!12, !9, !10}
!13 = distinct !{!13, !9, !10}
!14 = distinct !{!14, !9, !10}
