// Package gosource reads a Go package and finds its kernels.
//
// The package is read as linux/amd64 has it, so that the result does not depend on the host. What another platform
// may see differently is found by platform.go. Imports are read from their source, with PlainTag, so that a
// kernel of another package is its plain function.
package gosource

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// Package is a package with its types, and all that it imports.
type Package struct {
	Dir     string
	Fset    *token.FileSet
	Types   *types.Package
	Info    *types.Info
	Syntax  []*ast.File
	Kernels []Kernel
	// Imported has every package that it depends on.
	Imported []*packages.Package

	loaded     *packages.Package
	files      map[*token.File]*File
	dependent  map[types.Object]bool // on the platform
	conditions map[string]bool
}

// File is a file of the package, or of one that it imports.
type File struct {
	Path   string
	Syntax *ast.File
	Info   *types.Info
	// Text is its content, if it is the package's own or adopted.
	Text []byte
	// Standard says that it is in Go's library, InModule that it is in the package's module, and IsOwn in the package.
	Standard, InModule, IsOwn bool

	reach
}

// Load reads the package in a folder. It returns nil if that has no kernel, and otherwise all problems at once.
func Load(dir string) (*Package, error) {
	s, err := scan(dir)
	if err != nil || len(s.kernels) == 0 {
		return nil, err
	}
	p := &Package{
		Dir: dir, Fset: token.NewFileSet(),
		files: map[*token.File]*File{}, dependent: map[types.Object]bool{}, conditions: map[string]bool{},
	}
	const mode = packages.NeedName | packages.NeedFiles | packages.NeedSyntax | packages.NeedTypes |
		packages.NeedTypesInfo | packages.NeedImports | packages.NeedDeps | packages.NeedTypesSizes |
		packages.NeedModule
	config := configFor(dir, mode)
	config.Fset, config.Overlay = p.Fset, s.overlay
	loaded, err := packages.Load(config, ".")
	if err != nil {
		return nil, fmt.Errorf("cannot load the Go package in %s: %w", dir, err)
	}
	if len(loaded) == 0 {
		return nil, fmt.Errorf("there is no Go package in %s", dir)
	}
	p.loaded, p.Types, p.Info = loaded[0], loaded[0].Types, loaded[0].TypesInfo
	if err := errorsOf(p.loaded); err != nil {
		return nil, err
	}
	packages.Visit(loaded, nil, p.addFiles)
	for _, syntax := range p.loaded.Syntax {
		file := p.FileOf(syntax.FileStart)
		file.Text = s.texts[filepath.Base(file.Path)]
		p.addOwnFile(file, s.kernels)
	}
	return p, nil
}

func configFor(dir string, mode packages.LoadMode) *packages.Config {
	env := append(os.Environ(), "GOOS=linux", "GOARCH=amd64")
	return &packages.Config{Mode: mode, Dir: dir, Env: env, BuildFlags: []string{"-tags=" + PlainTag}}
}

// errorsOf returns those of the type checker if there are any, since they have places.
func errorsOf(p *packages.Package) error {
	var all, located []error
	for _, e := range p.Errors {
		all = append(all, errors.New(strings.TrimPrefix(e.Error(), "-: ")))
		if e.Kind == packages.TypeError {
			located = append(located, e)
		}
	}
	if len(located) > 0 {
		return errors.Join(located...)
	}
	return errors.Join(all...)
}

func (p *Package) addFiles(from *packages.Package) {
	if from != p.loaded {
		p.Imported = append(p.Imported, from)
	}
	inModule := from.Module != nil && p.loaded.Module != nil && from.Module.Path == p.loaded.Module.Path
	for _, syntax := range from.Syntax {
		file := p.Fset.File(syntax.FileStart)
		p.files[file] = &File{
			Path: file.Name(), Syntax: syntax, Info: from.TypesInfo,
			reach:    reachOf(file.Name(), syntax),
			Standard: from.Module == nil && from != p.loaded,
			InModule: inModule || from == p.loaded, IsOwn: from == p.loaded,
		}
	}
}

// addOwnFile takes the stubs off a file, and finds its kernels again.
func (p *Package) addOwnFile(file *File, kernels []directive) {
	isStub := func(decl ast.Decl) bool { return p.OffsetOf(decl.Pos()) >= len(file.Text) }
	file.Syntax.Decls = slices.DeleteFunc(file.Syntax.Decls, isStub)
	p.Syntax = append(p.Syntax, file.Syntax)
	for _, decl := range file.Syntax.Decls {
		for _, d := range kernels {
			if d.file == filepath.Base(file.Path) && d.offset == p.OffsetOf(decl.Pos()) {
				p.Kernels = append(p.Kernels, Kernel{d.name, d.reassociate, decl.(*ast.FuncDecl)})
			}
		}
	}
}

// With returns the package with one more file, which must declare its kernels, and with its types checked anew.
func (p *Package) With(text []byte) (*Package, error) {
	syntax, err := parser.ParseFile(p.Fset, filepath.Join(p.Dir, FastFile), text, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	more := *p
	more.Syntax, more.files = append(slices.Clone(p.Syntax), syntax), maps.Clone(p.files)
	more.Info = &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Instances: map[*ast.Ident]types.Instance{},
		Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
		Implicits:  map[ast.Node]types.Object{},
		Selections: map[*ast.SelectorExpr]*types.Selection{}, Scopes: map[ast.Node]*types.Scope{},
		FileVersions: map[*ast.File]string{},
	}
	more.files[p.Fset.File(syntax.FileStart)] = &File{Syntax: syntax, Text: text, IsOwn: true}
	for _, own := range more.Syntax {
		file := *more.FileOf(own.FileStart)
		file.Info = more.Info
		more.files[p.Fset.File(own.FileStart)] = &file
	}
	config := types.Config{Importer: importer{p.loaded}, Sizes: p.loaded.TypesSizes, GoVersion: p.Types.GoVersion()}
	more.Types, err = config.Check(p.Types.Path(), p.Fset, more.Syntax, more.Info)
	return &more, err
}

// importer hands out what a package has imported before, directly or not.
type importer struct{ root *packages.Package }

func (im importer) Import(path string) (*types.Package, error) {
	if direct := im.root.Imports[path]; direct != nil {
		return direct.Types, nil
	}
	for p := range packages.Postorder([]*packages.Package{im.root}) {
		if p.PkgPath == path {
			return p.Types, nil
		}
	}
	return nil, fmt.Errorf("the package does not import %s", path)
}

// Adopt makes the syntax and types of an imported file known, as if it were the package's own.
func (p *Package) Adopt(file *File) (err error) {
	if file.Text != nil {
		return nil
	}
	maps.Copy(p.Info.Types, file.Info.Types)
	maps.Copy(p.Info.Defs, file.Info.Defs)
	maps.Copy(p.Info.Uses, file.Info.Uses)
	maps.Copy(p.Info.Selections, file.Info.Selections)
	maps.Copy(p.Info.Instances, file.Info.Instances)
	maps.Copy(p.Info.Scopes, file.Info.Scopes)
	maps.Copy(p.Info.FileVersions, file.Info.FileVersions)
	file.Text, err = os.ReadFile(file.Path)
	return err
}

// FileOf returns the file that holds a position, or nil.
func (p *Package) FileOf(pos token.Pos) *File { return p.files[p.Fset.File(pos)] }

// OffsetOf returns how many bytes into its file a position is.
func (p *Package) OffsetOf(pos token.Pos) int { return p.Fset.PositionFor(pos, false).Offset }

// Owns reports whether a package is this one.
func (p *Package) Owns(other *types.Package) bool {
	return other != nil && other.Path() == p.Types.Path()
}

// Place returns the file and line of a position, with a file of the package named as the user named its folder.
func (p *Package) Place(pos token.Pos) token.Position {
	at := p.Fset.Position(pos)
	if file := p.FileOf(pos); file != nil && file.IsOwn {
		at.Filename = filepath.Join(p.Dir, filepath.Base(at.Filename))
	}
	return at
}

// Line returns the text of the line of the package's own source that a position is on, or "".
func (p *Package) Line(pos token.Pos) string {
	at := p.Fset.Position(pos)
	for _, syntax := range p.Syntax {
		if file := p.FileOf(syntax.FileStart); filepath.Base(file.Path) == filepath.Base(at.Filename) {
			return lineOf(file.Text, at.Line)
		}
	}
	return ""
}

func lineOf(text []byte, line int) string {
	lines := strings.Split(string(text), "\n")
	if line < 1 || line > len(lines) {
		return ""
	}
	return strings.TrimSuffix(lines[line-1], "\r")
}
