// Package gofront translates the Go functions that are marked as kernels into IR.
//
// It reads a package through go/packages and go/ssa (load.go). Every call is inlined as it is translated
// (translate.go), so a kernel is one function over its arguments on Go's stack (kernel.go). A value is a list of
// scalars, or the address of a copy if it holds an array (layout.go). A check that fails leaves by an exit of its
// own, with the number of a Go statement that fails the same way.
package gofront

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/build/constraint"
	"go/parser"
	"go/printer"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/ssa"
	"golang.org/x/tools/go/ssa/ssautil"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/golang/goasm"
	"github.com/weft/weft/internal/ir"
)

const directive = "//weft:kernel"

// mark is what a directive says.
type mark struct {
	name        string
	reassociate bool
	decl        *ast.FuncDecl
}

// source is a package that is being read.
type source struct {
	dir     string
	files   *token.FileSet
	text    ir.Source
	offsets map[string]int  // of each file in text, by its path
	limited map[string]bool // the files that some platform leaves out
	marks   []mark
	pkg     *packages.Package
	ssa     *ssa.Package
}

// Load returns the kernels of the package in a folder.
func Load(dir string) (*goasm.Package, error) {
	s := &source{dir: dir, files: token.NewFileSet(), offsets: map[string]int{}, limited: map[string]bool{}}
	if err := s.load(); err != nil {
		return nil, err
	}
	out := &goasm.Package{Name: s.pkg.Name}
	for _, m := range s.marks {
		module := &ir.Module{Source: s.text}
		if err := compile.Guard(module, func() { out.Functions = append(out.Functions, s.translateKernel(module, m)) }); err != nil {
			return nil, err
		}
	}
	return out, nil
}

// list loads the package as one platform has it, so that the result does not depend on the host.
func (s *source) list(mode packages.LoadMode, overlay map[string][]byte) (*packages.Package, error) {
	loaded, err := packages.Load(&packages.Config{
		Mode: mode | packages.NeedName | packages.NeedFiles, Dir: s.dir, Fset: s.files, Overlay: overlay,
		Env: append(os.Environ(), "GOOS=linux", "GOARCH=amd64"),
	}, ".")
	if err != nil {
		return nil, fmt.Errorf("cannot load the Go package in %s: %w", s.dir, err)
	} else if len(loaded) == 0 {
		return nil, fmt.Errorf("there is no Go package in %s", s.dir)
	}
	return loaded[0], nil
}

func (s *source) load() error {
	listed, err := s.list(0, nil)
	if err != nil {
		return err
	}
	// The package may use its kernels, which are missing or stale, so stubs stand in for them.
	overlay := map[string][]byte{}
	for _, path := range listed.GoFiles {
		if name := filepath.Base(path); name == goasm.FastFile || name == goasm.PlainFile {
			overlay[path] = []byte("package " + listed.Name)
		} else if err := s.scan(path, overlay); err != nil {
			return err
		}
	}
	if len(s.marks) == 0 {
		return cmp.Or(firstError(listed), fmt.Errorf("no function in %s has a %s comment", s.dir, directive))
	}
	// Imports are read from their source, since the format of compiled ones changes with Go's releases.
	s.pkg, err = s.list(packages.NeedSyntax|packages.NeedTypes|packages.NeedTypesInfo|packages.NeedImports|packages.NeedDeps|packages.NeedTypesSizes, overlay)
	if err = cmp.Or(err, firstError(s.pkg)); err != nil {
		return err
	}
	_, built := ssautil.Packages([]*packages.Package{s.pkg}, ssa.InstantiateGenerics)
	s.ssa = built[0]
	s.ssa.Build()
	return nil
}

func firstError(p *packages.Package) error {
	if p == nil || len(p.Errors) == 0 {
		return nil
	}
	located := max(0, slices.IndexFunc(p.Errors, func(e packages.Error) bool { return e.Kind == packages.TypeError }))
	return errors.New(strings.TrimPrefix(p.Errors[located].Error(), "-: "))
}

// scan finds the directives of a file, and appends a stub for each to its overlay.
func (s *source) scan(path string, overlay map[string][]byte) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	file, err := parser.ParseFile(s.files, path, text, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return err
	}
	s.offsets[path], s.limited[path] = len(s.text.Text), isLimited(path, file)
	s.text.Files, s.text.Text = append(s.text.Files, ir.File{Name: filepath.Join(s.dir, filepath.Base(path)), Start: len(s.text.Text)}), s.text.Text+string(text)+"\n"
	stubs := bytes.NewBuffer(text)
	for _, group := range file.Comments {
		for _, comment := range group.List {
			words := strings.Fields(comment.Text)
			if words[0] != directive {
				continue
			}
			m, err := s.readMark(file, group, words[1:])
			if err != nil {
				return s.text.Errorf(s.pos(comment.Pos()), "%v", err)
			}
			stubs.WriteString("\nfunc " + m.name)
			var signature strings.Builder
			if err := printer.Fprint(&signature, s.files, m.decl.Type); err != nil {
				return err
			}
			stubs.WriteString(strings.TrimPrefix(signature.String(), "func") + " { panic(0) }\n")
			s.marks, overlay[path] = append(s.marks, m), stubs.Bytes()
		}
	}
	return nil
}

func (s *source) readMark(file *ast.File, group *ast.CommentGroup, words []string) (m mark, err error) {
	for _, decl := range file.Decls {
		if f, ok := decl.(*ast.FuncDecl); ok && f.Doc == group {
			m.decl = f
		}
	}
	switch {
	case len(words) == 0 || !token.IsIdentifier(words[0]) || len(words) > 2 || len(words) == 2 && words[1] != "reassociate":
		return m, fmt.Errorf("the form is %s Name, and then reassociate or nothing", directive)
	case m.decl == nil || m.decl.Body == nil || m.decl.Recv != nil || m.decl.Type.TypeParams != nil:
		return m, errors.New("this must stand right above a function that has a body, and no receiver or type parameters")
	case words[0] == m.decl.Name.Name || words[0] == "Level" || slices.ContainsFunc(s.marks, func(other mark) bool { return other.name == words[0] }):
		return m, fmt.Errorf("the name %s is taken", words[0])
	}
	m.name, m.reassociate = words[0], len(words) == 2
	return m, nil
}

// isLimited reports whether some platform leaves a file out, by its name or by a constraint on more than Go's version.
func isLimited(path string, file *ast.File) bool {
	if stem := strings.TrimSuffix(filepath.Base(path), ".go"); strings.HasSuffix(stem, "_linux") || strings.HasSuffix(stem, "_amd64") {
		return true
	}
	limited := false
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if expr, err := constraint.Parse(comment.Text); err == nil && comment.Pos() < file.Package {
				expr.Eval(func(tag string) bool {
					limited = limited || !strings.HasPrefix(tag, "go1.")
					return true
				})
			}
		}
	}
	return limited
}

// pos returns the place of a position in the package's own files, or 0.
func (s *source) pos(p token.Pos) ir.Pos {
	at := s.files.PositionFor(p, false)
	if start, own := s.offsets[at.Filename]; own {
		return ir.Pos(start + at.Offset + 1)
	}
	return 0
}

// checkPortable refuses a function that may differ between platforms, which all get the same code.
func (s *source) checkPortable(f *ssa.Function) {
	isLimited := func(p token.Pos) bool { return s.limited[s.files.PositionFor(p, false).Filename] }
	if isLimited(f.Pos()) {
		ir.Refuse(s.pos(f.Pos()), "%s is in a file with a build constraint, but a kernel must be the same on every platform", f.Name())
	}
	if f.Syntax() == nil {
		return
	}
	for node := range ast.Preorder(f.Syntax()) {
		name, _ := node.(*ast.Ident)
		if c, ok := s.pkg.TypesInfo.Uses[name].(*types.Const); ok && c.Pkg() != nil && (c.Pkg().Path() == "runtime" || isLimited(c.Pos())) {
			ir.Refuse(s.pos(name.Pos()), "%s depends on the platform, but a kernel must be the same on every one", name.Name)
		}
	}
}
