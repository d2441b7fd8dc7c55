package gokernel

import (
	"crypto/sha256"
	"fmt"
	"go/ast"
	"go/format"
	"go/scanner"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/internal/golang/goasm"
	"github.com/weft/weft/internal/golang/gosource"
)

// The generated test finds out, with no weft at hand, whether a function that is copied or inlined has changed.
// It lives in the external test package, and its imports have names that the user's tests do not take.
const testText = `
package %s_test

import (
	weftSHA256 "crypto/sha256"
	weftFmt "fmt"
	weftAST "go/ast"
	weftParser "go/parser"
	weftScanner "go/scanner"
	weftToken "go/token"
	weftOS "os"
	weftStrings "strings"
	weftTesting "testing"
)

func TestWeftKernelsAreCurrent(t *weftTesting.T) {
	if _, err := weftOS.Stat(%q); err != nil {
		t.Skip("the source is not at hand")
	}
	for _, f := range []struct{ file, name, digest string }{
		%s
	} {
		if !weftDigests(f.file, f.name)[f.digest] {
			t.Errorf("%%s in %%s has changed since its kernel was generated: run weft go", f.name, f.file)
		}
	}
}

// weftDigests returns those of the directives and tokens of the functions that have some name in a file.
func weftDigests(path, name string) map[string]bool {
	digests, files := map[string]bool{}, weftToken.NewFileSet()
	text, _ := weftOS.ReadFile(path)
	file, _ := weftParser.ParseFile(files, path, text, weftParser.ParseComments)
	for _, decl := range file.Decls {
		f, ok := decl.(*weftAST.FuncDecl)
		if !ok || f.Name.Name != name {
			continue
		}
		start := f.Pos()
		if f.Doc != nil {
			start = f.Doc.Pos()
		}
		source := text[files.File(start).Offset(start):files.File(start).Offset(f.End())]
		var s weftScanner.Scanner
		s.Init(files.AddFile("", -1, len(source)), source, nil, weftScanner.ScanComments)
		hash := weftSHA256.New()
		for _, kind, word := s.Scan(); kind != weftToken.EOF; _, kind, word = s.Scan() {
			if kind != weftToken.SEMICOLON && (kind != weftToken.COMMENT || weftStrings.HasPrefix(word, "//weft:")) {
				weftFmt.Fprintln(hash, kind, word)
			}
		}
		digests[weftFmt.Sprintf("%%.8x", hash.Sum(nil))] = true
	}
	return digests
}
`

// digestOf returns what weftDigests does for a function.
func (p *Package) digestOf(f *ast.FuncDecl, text []byte) string {
	start := f.Pos()
	if f.Doc != nil {
		start = f.Doc.Pos()
	}
	source := text[p.Package.OffsetOf(start):p.Package.OffsetOf(f.End())]
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(source)), source, nil, scanner.ScanComments)
	hash := sha256.New()
	for _, kind, word := s.Scan(); kind != token.EOF; _, kind, word = s.Scan() {
		if kind != token.SEMICOLON && (kind != token.COMMENT || strings.HasPrefix(word, "//weft:")) {
			_, _ = fmt.Fprintln(hash, kind, word)
		}
	}
	return fmt.Sprintf("%.8x", hash.Sum(nil))
}

// sources returns the functions of the user's module that generated code is made from.
func (p *Package) sources() []*ast.FuncDecl {
	decls, needed := slices.Clone(p.Getters), p.Needed(p.isHooked)
	for _, f := range p.Functions {
		if f.IsKernel || needed[f] {
			decls = append(decls, f.Decl)
		}
	}
	for _, syntax := range p.inlined() {
		decl, ok := syntax.(*ast.FuncDecl)
		if !ok {
			continue
		}
		if p.Package.FileOf(decl.Pos()) != nil {
			decls = append(decls, decl)
		}
		for _, f := range p.Functions { // of which it may be the copy in the model
			if f.Name == decl.Name.Name && p.Package.FileOf(decl.Pos()) == nil {
				decls = append(decls, f.Decl)
			}
		}
	}
	return slices.DeleteFunc(decls, func(decl *ast.FuncDecl) bool { return !p.Package.FileOf(decl.Pos()).InModule })
}

func (p *Package) testFile() (goasm.File, error) {
	rows := map[string]bool{}
	home := filepath.Dir(p.Package.FileOf(p.Functions[0].Decl.Pos()).Path)
	for _, decl := range p.sources() {
		path := p.Package.FileOf(decl.Pos()).Path
		text, err := os.ReadFile(path)
		if err != nil {
			return goasm.File{}, err
		}
		relative, err := filepath.Rel(home, path)
		if err != nil {
			return goasm.File{}, err
		}
		rows[fmt.Sprintf("{%q, %q, %q},", filepath.ToSlash(relative), decl.Name.Name, p.digestOf(decl, text))] = true
	}
	table := strings.Join(slices.Sorted(maps.Keys(rows)), "\n")
	source := fmt.Appendf([]byte(goasm.Header), testText, p.Package.Types.Name(), gosource.TestFile, table)
	text, err := format.Source(source)
	return goasm.File{Name: gosource.TestFile, Text: text}, err
}
