package gocopy

import (
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/scanner"
	"go/token"
	"path/filepath"
	"strings"
)

// markStart starts a comment that says where a piece of a copy is from, and nowhere is the file of generated code.
const (
	markStart = "/*line "
	nowhere   = "generated"
)

// unmarked returns code without the comments that say where its pieces are from.
func unmarked(code string) string {
	var s scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(code))
	s.Init(file, []byte(code), nil, scanner.ScanComments)
	var out strings.Builder
	copied := 0
	for {
		pos, kind, text := s.Scan()
		if kind == token.EOF {
			return out.String() + code[copied:]
		}
		if kind == token.COMMENT && strings.HasPrefix(text, markStart) {
			out.WriteString(strings.TrimSuffix(code[copied:file.Offset(pos)], " "))
			copied = file.Offset(pos) + len(text)
		}
	}
}

// Format lays out a file that ends with copies. Line directives put each of their statements where the original is,
// so that a panic or a profile names the user's line.
func Format(code string) ([]byte, error) {
	fset := token.NewFileSet()
	marked, err := parser.ParseFile(fset, nowhere, code, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	text, err := format.Source([]byte(unmarked(code)))
	if err != nil {
		return nil, err
	}
	formatted, err := parser.ParseFile(fset, nowhere, text, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	lines, origins := strings.SplitAfter(string(text), "\n"), statementsOf(marked)
	file, shift := nowhere, 0 // as the directives so far have it
	for i, pos := range statementsOf(formatted) {
		at, origin := fset.PositionFor(pos, false), fset.Position(origins[i])
		startsLine := strings.TrimSpace(lines[at.Line-1][:at.Column-1]) == ""
		if origin.Filename != nowhere && startsLine && (origin.Filename != file || origin.Line != at.Line+shift) {
			file, shift = origin.Filename, origin.Line-at.Line
			lines[at.Line-2] += fmt.Sprintf("//line %s:%d\n", filepath.Base(file), origin.Line)
		}
	}
	return format.Source([]byte(strings.Join(lines, "")))
}

// statementsOf returns where the statements of a file start, but for those that formatting drops or that run nothing.
func statementsOf(file *ast.File) (starts []token.Pos) {
	for node := range ast.Preorder(file) {
		switch node.(type) {
		case *ast.EmptyStmt, *ast.BlockStmt, *ast.LabeledStmt:
		case ast.Stmt:
			starts = append(starts, node.Pos())
		}
	}
	return starts
}
