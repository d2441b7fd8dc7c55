; A walk from a location out to its function must end.
define void @f() !dbg !2 {
  ret void, !dbg !4
}
!llvm.dbg.cu = !{!0}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.c", directory: "")
!2 = distinct !DISubprogram(name: "f", spFlags: DISPFlagDefinition, unit: !0)
!3 = distinct !DILexicalBlock(scope: !3, file: !1)
!4 = !DILocation(line: 1, scope: !3)

;; error
; <stdin>:9:15: the scopes around this node lead back to one of themselves
;; has lead back
