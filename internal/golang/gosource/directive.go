package gosource

import (
	"bytes"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/weft/weft/internal/ir"
)

// Directive is the comment that marks a kernel.
const Directive = "//weft:kernel"

// The Go files that weft writes.
const (
	FastFile  = "weft_kernels.go"
	PlainFile = "weft_plain.go"
	TestFile  = "weft_kernels_test.go"
)

// isGenerated matches the names of those files. Kernels under further build constraints have a plain file for each.
var isGenerated = regexp.MustCompile(`^weft_(kernels|kernels_test|plain\d*)\.go$`).MatchString

// IsGenerated reports whether weft may write a Go file of some name.
func IsGenerated(name string) bool { return isGenerated(name) }

// Kernel is a function that is marked.
type Kernel struct {
	Name        string
	Reassociate bool
	Decl        *ast.FuncDecl
}

// directive is a kernel before its package is loaded.
type directive struct {
	name        string
	reassociate bool
	file        string
	offset      int // of the function
}

// scanner looks through the files of a folder, whatever their build constraints.
type scanner struct {
	dir     string
	fset    *token.FileSet
	texts   map[string][]byte // by the name of a file
	kernels []directive
	// overlay has what stands in for files. The package may use its kernels, which are missing or stale.
	// So the generated files are empty there, and a stub of each kernel follows the file that marks it.
	overlay  map[string][]byte
	problems []error
	// obstacles are problems only if the package has a kernel.
	obstacles []error
}

func scan(dir string) (*scanner, error) {
	s := &scanner{dir: dir, fset: token.NewFileSet(), texts: map[string][]byte{}, overlay: map[string][]byte{}}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if name := entry.Name(); !entry.IsDir() && filepath.Ext(name) == ".go" && !strings.HasPrefix(name, ".") {
			if err := s.scanFile(name); err != nil {
				return nil, err
			}
		}
	}
	if len(s.kernels) > 0 {
		s.problems = append(s.problems, s.obstacles...)
	}
	return s, errors.Join(s.problems...)
}

// looksLikeDirective matches what a user may have meant for a directive.
var looksLikeDirective = regexp.MustCompile(`(?i)^(//weft:\w|(//|/\*)\s*weft\s*:\s*kernel\b)`)

// isReserved matches the names that generated code takes for itself.
var isReserved = regexp.MustCompile(`^weft[A-Z]`).MatchString

func (s *scanner) scanFile(name string) error {
	path := filepath.Join(s.dir, name)
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	file, err := parser.ParseFile(s.fset, path, text, parser.ParseComments|parser.SkipObjectResolution)
	switch {
	case isGenerated(name):
		s.overlay[absolute] = []byte("//go:build ignore\n\npackage generated\n")
		return nil
	case err != nil && bytes.Contains(text, []byte("weft:")):
		return err
	case err != nil:
		return nil // if the file is part of the package, loading that fails
	}
	s.texts[name] = text
	s.findObstacles(name, file)
	var stubs []byte
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if looksLikeDirective.MatchString(comment.Text) {
				stubs = append(stubs, s.readDirective(name, file, group, comment)...)
			}
		}
	}
	if len(stubs) > 0 {
		s.overlay[absolute] = slices.Concat(text, stubs)
	}
	return nil
}

func (s *scanner) errorAt(pos token.Pos, message string) error {
	at := s.fset.PositionFor(pos, false)
	line := lineOf(s.texts[filepath.Base(at.Filename)], at.Line)
	place := ir.Location{File: at.Filename, Line: at.Line, Column: at.Column, Text: line}
	return &ir.Error{Location: place, Message: message}
}

func (s *scanner) findObstacles(name string, file *ast.File) {
	if strings.HasSuffix(name, "_test.go") || isIgnored(name, file) {
		return
	}
	for _, spec := range file.Imports {
		if spec.Path.Value == `"C"` {
			const message = "Go allows no assembly in a package that uses cgo: move the kernels to another"
			s.obstacles = append(s.obstacles, s.errorAt(spec.Pos(), message))
		}
	}
	for node := range ast.Preorder(file) {
		if id, ok := node.(*ast.Ident); ok && isReserved(id.Name) {
			message := "generated code takes the names that start with weft and a capital: rename " + id.Name
			s.obstacles = append(s.obstacles, s.errorAt(id.Pos(), message))
			return
		}
	}
}

// readDirective adds a kernel and returns its stub, or adds a problem.
func (s *scanner) readDirective(name string, file *ast.File, group *ast.CommentGroup, comment *ast.Comment) string {
	var decl *ast.FuncDecl
	for _, d := range file.Decls {
		if f, ok := d.(*ast.FuncDecl); ok && f.Doc == group {
			decl = f
		}
	}
	words := strings.Fields(comment.Text)
	if problem := problemOf(name, file, decl, words); problem != "" {
		s.problems = append(s.problems, s.errorAt(comment.Pos(), problem))
		return ""
	}
	offset := func(pos token.Pos) int { return s.fset.PositionFor(pos, false).Offset }
	d := directive{name: words[1], reassociate: len(words) == 3, file: name, offset: offset(decl.Pos())}
	s.kernels = append(s.kernels, d)
	text := s.texts[name]
	before, after := text[d.offset:offset(decl.Name.Pos())], text[offset(decl.Name.End()):offset(decl.Type.End())]
	// The line is the directive's, where a name that is taken is then reported.
	line := s.fset.Position(comment.Pos()).Line
	return fmt.Sprintf("\n//line %s:%d:1\n%s%s%s { for {} }\n", name, line, before, d.name, after)
}

func problemOf(name string, file *ast.File, decl *ast.FuncDecl, words []string) string {
	isWellFormed := words[0] == Directive && (len(words) == 2 || len(words) == 3 && words[2] == "reassociate")
	switch {
	case !isWellFormed || !token.IsIdentifier(words[1]):
		return "the form is " + Directive + " Name, with no space after the slashes, and then reassociate or nothing"
	case decl == nil || decl.Body == nil:
		return "this must stand right above a function that has a body"
	case slices.Contains([]string{decl.Name.Name, "_", "init", "main"}, words[1]) || isReserved(words[1]):
		return "the name " + words[1] + " is taken: give the kernel another"
	case decl.Name.Name == "_" || decl.Name.Name == "init" && decl.Recv == nil:
		return "nothing can call this function: give it another name"
	case strings.HasSuffix(name, "_test.go"):
		return "a kernel cannot be in a test: move it to a file of the package"
	case reachOf(name, file).isLimited:
		return "a kernel must be the same on every platform: move it to a file that each builds, for amd64 and arm64"
	case recovers(decl.Body):
		return "recover would stop no panic where the kernel calls this function: move the loops to another"
	}
	return ""
}

// recovers reports whether a function calls recover itself, and not in a function literal.
func recovers(body *ast.BlockStmt) (found bool) {
	ast.Inspect(body, func(node ast.Node) bool {
		if call, ok := node.(*ast.CallExpr); ok && len(call.Args) == 0 {
			name, _ := call.Fun.(*ast.Ident)
			found = found || name != nil && name.Name == "recover"
		}
		_, isLiteral := node.(*ast.FuncLit)
		return !isLiteral
	})
	return found
}
