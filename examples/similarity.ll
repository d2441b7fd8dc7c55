; ModuleID = 'similarity.c'
source_filename = "similarity.c"

%struct.timespec = type { i64, i64 }

@vectors = internal global [20000 x [128 x float]] zeroinitializer, align 16
@main.nearest = internal unnamed_addr global [256 x i32] zeroinitializer, align 16
@main.best = internal unnamed_addr global [256 x float] zeroinitializer, align 16
@queries = internal global [256 x [128 x float]] zeroinitializer, align 16
@.str = private unnamed_addr constant [55 x i8] c"query 1 is nearest to vector %d, with similarity %.3f\0A\00", align 1
@.str.1 = private unnamed_addr constant [54 x i8] c"%d of %d queries found their origin among %d vectors\0A\00", align 1
@.str.2 = private unnamed_addr constant [22 x i8] c"search time: %.0f ms\0A\00", align 1
@noise.state = internal unnamed_addr global i64 1, align 8

; Function Attrs: noinline nounwind uwtable
define dso_local range(i32 0, 2) i32 @main() local_unnamed_addr #0 {
entry:
  br label %for.cond1.preheader

for.cond1.preheader:                              ; preds = %entry, %for.cond.cleanup3
  %indvars.iv138 = phi i64 [ 0, %entry ], [ %indvars.iv.next139, %for.cond.cleanup3 ]
  %arrayidx = getelementptr inbounds nuw [128 x float], ptr @vectors, i64 %indvars.iv138
  br label %for.body4

for.cond.cleanup3:                                ; preds = %for.body4
  tail call fastcc void @normalize(ptr noundef nonnull %arrayidx)
  %indvars.iv.next139 = add nuw nsw i64 %indvars.iv138, 1
  %exitcond141.not = icmp eq i64 %indvars.iv.next139, 20000
  br i1 %exitcond141.not, label %for.cond17.preheader, label %for.cond1.preheader, !llvm.loop !8

for.body4:                                        ; preds = %for.cond1.preheader, %for.body4
  %indvars.iv = phi i64 [ 0, %for.cond1.preheader ], [ %indvars.iv.next, %for.body4 ]
  %call = tail call fast fastcc nofpclass(nan inf) float @noise()
  %arrayidx6 = getelementptr inbounds nuw float, ptr %arrayidx, i64 %indvars.iv
  store float %call, ptr %arrayidx6, align 4, !tbaa !11
  %indvars.iv.next = add nuw nsw i64 %indvars.iv, 1
  %exitcond.not = icmp eq i64 %indvars.iv.next, 128
  br i1 %exitcond.not, label %for.cond.cleanup3, label %for.body4, !llvm.loop !13

for.cond17.preheader:                             ; preds = %for.cond.cleanup3, %for.cond.cleanup19
  %indvars.iv146 = phi i64 [ %indvars.iv.next147, %for.cond.cleanup19 ], [ 0, %for.cond.cleanup3 ]
  %0 = trunc nuw nsw i64 %indvars.iv146 to i32
  %call21 = tail call fastcc i32 @origin(i32 noundef %0)
  %idxprom22 = sext i32 %call21 to i64
  %arrayidx23 = getelementptr inbounds [128 x float], ptr @vectors, i64 %idxprom22
  %arrayidx28 = getelementptr inbounds nuw [128 x float], ptr @queries, i64 %indvars.iv146
  br label %for.body20

for.cond.cleanup14:                               ; preds = %for.cond.cleanup19
  %call40 = tail call fast fastcc nofpclass(nan inf) double @seconds()
  br label %for.cond46.preheader

for.cond.cleanup19:                               ; preds = %for.body20
  tail call fastcc void @normalize(ptr noundef nonnull %arrayidx28)
  %indvars.iv.next147 = add nuw nsw i64 %indvars.iv146, 1
  %exitcond149.not = icmp eq i64 %indvars.iv.next147, 256
  br i1 %exitcond149.not, label %for.cond.cleanup14, label %for.cond17.preheader, !llvm.loop !14

for.body20:                                       ; preds = %for.cond17.preheader, %for.body20
  %indvars.iv142 = phi i64 [ 0, %for.cond17.preheader ], [ %indvars.iv.next143, %for.body20 ]
  %arrayidx25 = getelementptr inbounds nuw float, ptr %arrayidx23, i64 %indvars.iv142
  %1 = load float, ptr %arrayidx25, align 4, !tbaa !11
  %call26 = tail call fast fastcc nofpclass(nan inf) float @noise()
  %div = fmul fast float %call26, 1.250000e-01
  %add = fadd fast float %div, %1
  %arrayidx30 = getelementptr inbounds nuw float, ptr %arrayidx28, i64 %indvars.iv142
  store float %add, ptr %arrayidx30, align 4, !tbaa !11
  %indvars.iv.next143 = add nuw nsw i64 %indvars.iv142, 1
  %exitcond145.not = icmp eq i64 %indvars.iv.next143, 128
  br i1 %exitcond145.not, label %for.cond.cleanup19, label %for.body20, !llvm.loop !15

for.cond46.preheader:                             ; preds = %for.cond.cleanup14, %for.cond.cleanup48
  %indvars.iv162 = phi i64 [ 250, %for.cond.cleanup14 ], [ %indvars.iv.next163, %for.cond.cleanup48 ]
  %indvars.iv150 = phi i64 [ 0, %for.cond.cleanup14 ], [ %indvars.iv.next151, %for.cond.cleanup48 ]
  %indvars166 = trunc i64 %indvars.iv150 to i32
  br label %for.cond51.preheader

for.cond.cleanup43:                               ; preds = %for.cond.cleanup48
  %call79 = tail call fast fastcc nofpclass(nan inf) double @seconds()
  br label %for.body84

for.cond51.preheader:                             ; preds = %for.cond46.preheader, %for.cond.cleanup54
  %indvars.iv158 = phi i64 [ 0, %for.cond46.preheader ], [ %indvars.iv.next159, %for.cond.cleanup54 ]
  %arrayidx57 = getelementptr inbounds nuw [128 x float], ptr @queries, i64 %indvars.iv158
  %arrayidx64 = getelementptr inbounds nuw float, ptr @main.best, i64 %indvars.iv158
  %arrayidx69 = getelementptr inbounds nuw i32, ptr @main.nearest, i64 %indvars.iv158
  br label %for.body55

for.cond.cleanup48:                               ; preds = %for.cond.cleanup54
  %indvars.iv.next151 = add nuw nsw i64 %indvars.iv150, 250
  %cmp42 = icmp samesign ult i32 %indvars166, 19750
  %indvars.iv.next163 = add nuw nsw i64 %indvars.iv162, 250
  br i1 %cmp42, label %for.cond46.preheader, label %for.cond.cleanup43, !llvm.loop !16

for.cond.cleanup54:                               ; preds = %if.end
  %indvars.iv.next159 = add nuw nsw i64 %indvars.iv158, 1
  %exitcond161.not = icmp eq i64 %indvars.iv.next159, 256
  br i1 %exitcond161.not, label %for.cond.cleanup48, label %for.cond51.preheader, !llvm.loop !17

for.body55:                                       ; preds = %for.cond51.preheader, %if.end
  %indvars.iv152 = phi i64 [ %indvars.iv150, %for.cond51.preheader ], [ %indvars.iv.next153, %if.end ]
  %arrayidx60 = getelementptr inbounds nuw [128 x float], ptr @vectors, i64 %indvars.iv152
  %call62 = tail call fastcc nofpclass(nan inf) float @dot(ptr noundef nonnull %arrayidx57, ptr noundef nonnull %arrayidx60)
  %2 = load float, ptr %arrayidx64, align 4, !tbaa !11
  %cmp65 = fcmp fast ogt float %call62, %2
  br i1 %cmp65, label %if.then, label %if.end

if.then:                                          ; preds = %for.body55
  store float %call62, ptr %arrayidx64, align 4, !tbaa !11
  %3 = trunc nuw nsw i64 %indvars.iv152 to i32
  store i32 %3, ptr %arrayidx69, align 4, !tbaa !4
  br label %if.end

if.end:                                           ; preds = %if.then, %for.body55
  %indvars.iv.next153 = add nuw nsw i64 %indvars.iv152, 1
  %exitcond157.not = icmp eq i64 %indvars.iv.next153, %indvars.iv162
  br i1 %exitcond157.not, label %for.cond.cleanup54, label %for.body55, !llvm.loop !18

for.cond.cleanup83:                               ; preds = %for.body84
  %sub = fsub fast double %call79, %call40
  %4 = load i32, ptr getelementptr inbounds nuw (i8, ptr @main.nearest, i64 4), align 4, !tbaa !4
  %5 = load float, ptr getelementptr inbounds nuw (i8, ptr @main.best, i64 4), align 4, !tbaa !11
  %conv93 = fpext fast float %5 to double
  %call94 = tail call i32 (ptr, ...) @printf(ptr noundef nonnull dereferenceable(1) @.str, i32 noundef %4, double noundef nofpclass(nan inf) %conv93)
  %call95 = tail call i32 (ptr, ...) @printf(ptr noundef nonnull dereferenceable(1) @.str.1, i32 noundef %add89, i32 noundef 256, i32 noundef 20000)
  %mul = fmul fast double %sub, 1.000000e+03
  %call96 = tail call i32 (ptr, ...) @printf(ptr noundef nonnull dereferenceable(1) @.str.2, double noundef nofpclass(nan inf) %mul)
  %cmp97 = icmp ne i32 %add89, 256
  %conv98 = zext i1 %cmp97 to i32
  ret i32 %conv98

for.body84:                                       ; preds = %for.cond.cleanup43, %for.body84
  %indvars.iv167 = phi i64 [ 0, %for.cond.cleanup43 ], [ %indvars.iv.next168, %for.body84 ]
  %found.0135 = phi i32 [ 0, %for.cond.cleanup43 ], [ %add89, %for.body84 ]
  %arrayidx86 = getelementptr inbounds nuw i32, ptr @main.nearest, i64 %indvars.iv167
  %6 = load i32, ptr %arrayidx86, align 4, !tbaa !4
  %7 = trunc nuw nsw i64 %indvars.iv167 to i32
  %call87 = tail call fastcc i32 @origin(i32 noundef %7)
  %cmp88 = icmp eq i32 %6, %call87
  %conv = zext i1 %cmp88 to i32
  %add89 = add nuw nsw i32 %found.0135, %conv
  %indvars.iv.next168 = add nuw nsw i64 %indvars.iv167, 1
  %exitcond170.not = icmp eq i64 %indvars.iv.next168, 256
  br i1 %exitcond170.not, label %for.cond.cleanup83, label %for.body84, !llvm.loop !19
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #1

; Function Attrs: mustprogress nofree noinline norecurse nosync nounwind willreturn memory(readwrite, argmem: none, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable
define internal fastcc nofpclass(nan inf) float @noise() unnamed_addr #2 {
entry:
  %0 = load i64, ptr @noise.state, align 8, !tbaa !20
  %mul = mul i64 %0, 6364136223846793005
  %add = add i64 %mul, 1442695040888963407
  store i64 %add, ptr @noise.state, align 8, !tbaa !20
  %shr = lshr i64 %add, 32
  %conv = trunc nuw i64 %shr to i32
  %conv1 = sitofp i32 %conv to float
  %div = fmul fast float %conv1, 0x3E00000000000000
  ret float %div
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #1

; Function Attrs: nofree noinline norecurse nosync nounwind memory(argmem: readwrite) uwtable
define internal fastcc void @normalize(ptr noundef captures(none) %x) unnamed_addr #3 {
entry:
  %call = tail call fastcc nofpclass(nan inf) float @dot(ptr noundef %x, ptr noundef %x)
  %0 = tail call fast float @llvm.sqrt.f32(float %call)
  %1 = fdiv fast float 1.000000e+00, %0
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.06 = phi i64 [ 0, %entry ], [ %inc, %for.body ]
  %arrayidx = getelementptr inbounds nuw float, ptr %x, i64 %i.06
  %2 = load float, ptr %arrayidx, align 4, !tbaa !11
  %3 = fmul fast float %2, %1
  store float %3, ptr %arrayidx, align 4, !tbaa !11
  %inc = add nuw nsw i64 %i.06, 1
  %exitcond.not = icmp eq i64 %inc, 128
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !22
}

; Function Attrs: mustprogress nofree noinline norecurse nosync nounwind willreturn memory(none) uwtable
define internal fastcc range(i32 -19999, 20000) i32 @origin(i32 noundef range(i32 -2147483648, 256) %query) unnamed_addr #4 {
entry:
  %mul = mul nsw i32 %query, 7919
  %rem = srem i32 %mul, 20000
  ret i32 %rem
}

; Function Attrs: noinline nounwind uwtable
define internal fastcc nofpclass(nan inf) double @seconds() unnamed_addr #0 {
entry:
  %now = alloca %struct.timespec, align 8
  call void @llvm.lifetime.start.p0(ptr nonnull %now) #9
  %call = call i32 @clock_gettime(i32 noundef 1, ptr noundef nonnull %now) #9
  %0 = load i64, ptr %now, align 8, !tbaa !23
  %conv = sitofp i64 %0 to double
  %tv_nsec = getelementptr inbounds nuw i8, ptr %now, i64 8
  %1 = load i64, ptr %tv_nsec, align 8, !tbaa !25
  %conv1 = sitofp i64 %1 to double
  %div = fmul fast double %conv1, 1.000000e-09
  %add = fadd fast double %div, %conv
  call void @llvm.lifetime.end.p0(ptr nonnull %now) #9
  ret double %add
}

; Function Attrs: nofree noinline norecurse nosync nounwind memory(argmem: read) uwtable
define internal fastcc nofpclass(nan inf) float @dot(ptr noundef readonly captures(none) %x, ptr noundef readonly captures(none) %y) unnamed_addr #5 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret float %add

for.body:                                         ; preds = %entry, %for.body
  %i.07 = phi i64 [ 0, %entry ], [ %inc, %for.body ]
  %sum.06 = phi float [ 0.000000e+00, %entry ], [ %add, %for.body ]
  %arrayidx = getelementptr inbounds nuw float, ptr %x, i64 %i.07
  %0 = load float, ptr %arrayidx, align 4, !tbaa !11
  %arrayidx1 = getelementptr inbounds nuw float, ptr %y, i64 %i.07
  %1 = load float, ptr %arrayidx1, align 4, !tbaa !11
  %mul = fmul fast float %1, %0
  %add = fadd fast float %mul, %sum.06
  %inc = add nuw nsw i64 %i.07, 1
  %exitcond.not = icmp eq i64 %inc, 128
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !26
}

; Function Attrs: nofree nounwind
declare noundef i32 @printf(ptr noundef readonly captures(none), ...) local_unnamed_addr #6

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.sqrt.f32(float) #7

; Function Attrs: nounwind
declare i32 @clock_gettime(i32 noundef, ptr noundef) local_unnamed_addr #8

attributes #0 = { noinline nounwind uwtable "min-legal-vector-width"="0" "no-infs-fp-math"="true" "no-nans-fp-math"="true" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { mustprogress nofree noinline norecurse nosync nounwind willreturn memory(readwrite, argmem: none, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable "min-legal-vector-width"="0" "no-infs-fp-math"="true" "no-nans-fp-math"="true" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #3 = { nofree noinline norecurse nosync nounwind memory(argmem: readwrite) uwtable "min-legal-vector-width"="0" "no-infs-fp-math"="true" "no-nans-fp-math"="true" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #4 = { mustprogress nofree noinline norecurse nosync nounwind willreturn memory(none) uwtable "min-legal-vector-width"="0" "no-infs-fp-math"="true" "no-nans-fp-math"="true" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #5 = { nofree noinline norecurse nosync nounwind memory(argmem: read) uwtable "min-legal-vector-width"="0" "no-infs-fp-math"="true" "no-nans-fp-math"="true" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #6 = { nofree nounwind "no-infs-fp-math"="true" "no-nans-fp-math"="true" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #7 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #8 = { nounwind "no-infs-fp-math"="true" "no-nans-fp-math"="true" "no-signed-zeros-fp-math"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #9 = { nounwind }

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
!11 = !{!12, !12, i64 0}
!12 = !{!"float", !6, i64 0}
!13 = distinct !{!13, !9, !10}
!14 = distinct !{!14, !9, !10}
!15 = distinct !{!15, !9, !10}
!16 = distinct !{!16, !9, !10}
!17 = distinct !{!17, !9, !10}
!18 = distinct !{!18, !9, !10}
!19 = distinct !{!19, !9, !10}
!20 = !{!21, !21, i64 0}
!21 = !{!"long", !6, i64 0}
!22 = distinct !{!22, !9, !10}
!23 = !{!24, !21, i64 0}
!24 = !{!"timespec", !21, i64 0, !21, i64 8}
!25 = !{!24, !21, i64 8}
!26 = distinct !{!26, !9, !10}
