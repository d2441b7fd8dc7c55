package gocopy

import (
	"fmt"
	"go/types"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/weft/weft/internal/golang/gosource"
)

// Imports is those of a file that is being written.
type Imports struct {
	// Package is the one that the file joins, or nil if it has that to itself.
	Package *gosource.Package
	paths   map[string]string // by name
}

// As imports a package, and returns its name: the one asked for, unless that is taken.
func (im *Imports) As(name, path string) string {
	if im.paths == nil {
		im.paths = map[string]string{}
	}
	isFree := func(name string) bool {
		isDeclared := im.Package != nil && im.Package.Types.Scope().Lookup(name) != nil
		return !isDeclared && (im.paths[name] == "" || im.paths[name] == path)
	}
	chosen := name
	for n := 2; !isFree(chosen); n++ {
		chosen = fmt.Sprint("weftPackage", n, capitalized(strings.TrimPrefix(name, "weftPackage")))
	}
	im.paths[chosen] = path
	return chosen
}

// Standard imports a package of Go's library.
func (im *Imports) Standard(importPath string) string {
	return im.As(path.Base(importPath), importPath)
}

// Hidden imports a package under a name that no variable can hide.
func (im *Imports) Hidden(p *types.Package) string {
	return im.As("weftPackage"+capitalized(p.Name()), p.Path())
}

// Spell returns a type as the top level of the file writes it.
func (im *Imports) Spell(t types.Type) string { return types.TypeString(t, im.Qualifier) }

// Qualifier returns the name of a package in the file, which is empty for the file's own.
func (im *Imports) Qualifier(p *types.Package) string {
	if im.Package.Owns(p) {
		return ""
	}
	return im.As(p.Name(), p.Path())
}

// Declaration returns the file's import declaration.
func (im *Imports) Declaration() string {
	if len(im.paths) == 0 {
		return ""
	}
	text := "import (\n"
	for _, name := range slices.Sorted(maps.Keys(im.paths)) {
		// A package outside the library need not have the name of its folder.
		importPath := im.paths[name]
		if name == importPath || name == path.Base(importPath) && im.isStandard(importPath) {
			text += fmt.Sprintf("%q\n", importPath)
		} else {
			text += fmt.Sprintf("%s %q\n", name, importPath)
		}
	}
	return text + ")\n"
}

func (im *Imports) isStandard(importPath string) bool {
	if im.Package != nil {
		for _, p := range im.Package.Imported {
			if p.PkgPath == importPath {
				return p.Module == nil
			}
		}
	}
	return true
}

// CanSpell reports whether the top level of a package's file can write a type.
func CanSpell(p *gosource.Package, t types.Type) bool {
	all := func(list ...types.Type) bool {
		return !slices.ContainsFunc(list, func(t types.Type) bool { return !CanSpell(p, t) })
	}
	isHidden := func(member types.Object) bool {
		isVisible := member.Pkg() == nil || member.Exported() || p.Owns(member.Pkg())
		return !isVisible || !CanSpell(p, member.Type())
	}
	switch t := t.(type) {
	case *types.Named:
		return CanName(p, t.Obj()) && all(slices.Collect(t.TypeArgs().Types())...)
	case *types.Alias:
		return CanName(p, t.Obj()) && all(slices.Collect(t.TypeArgs().Types())...)
	case *types.Map:
		return all(t.Key(), t.Elem())
	case interface{ Elem() types.Type }:
		return all(t.Elem())
	case *types.Struct:
		return !slices.ContainsFunc(slices.Collect(t.Fields()), func(f *types.Var) bool { return isHidden(f) })
	case *types.Signature:
		return all(t.Params(), t.Results())
	case *types.Tuple:
		return !slices.ContainsFunc(slices.Collect(t.Variables()), func(v *types.Var) bool { return !all(v.Type()) })
	case *types.Interface:
		return all(slices.Collect(t.EmbeddedTypes())...) &&
			!slices.ContainsFunc(slices.Collect(t.ExplicitMethods()), func(m *types.Func) bool { return isHidden(m) })
	}
	return true
}

// CanName reports whether the top level of a package's file can refer to an object.
func CanName(p *gosource.Package, object types.Object) bool {
	owner := object.Pkg()
	if owner == nil {
		return true
	}
	if owner.Scope().Lookup(object.Name()) != object {
		return false
	}
	return p.Owns(owner) || object.Exported() && canImport(p.Types.Path(), owner.Path())
}

func canImport(from, importPath string) bool {
	at := strings.LastIndex("/"+importPath+"/", "/internal/")
	if at < 0 {
		return !strings.HasPrefix(importPath, "vendor/")
	}
	return at > 0 && strings.HasPrefix(from+"/", importPath[:at])
}
