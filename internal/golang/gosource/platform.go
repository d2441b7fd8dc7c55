package gosource

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/astutil"
)

// PlatformPart returns an expression within some syntax whose value or type may differ between platforms, or nil.
// Only the platforms that get assembly count, so the size of an int does not.
func (p *Package) PlatformPart(syntax ast.Node) (part ast.Expr) {
	info := p.FileOf(syntax.Pos()).Info
	ast.Inspect(syntax, func(node ast.Node) bool {
		if expr, ok := node.(ast.Expr); ok && part == nil && p.expressionDepends(info, expr) {
			part = expr
		}
		return part == nil
	})
	return part
}

func (p *Package) expressionDepends(info *types.Info, expr ast.Expr) bool {
	if name, ok := expr.(*ast.Ident); ok {
		if c, ok := info.Uses[name].(*types.Const); ok && p.objectDepends(c) {
			return true
		}
	}
	switch t := info.TypeOf(expr); u := t.(type) {
	case nil:
		return false
	case *types.Pointer:
		return p.DependsOnPlatform(u.Elem())
	case *types.Slice:
		return p.DependsOnPlatform(u.Elem())
	default:
		return p.DependsOnPlatform(t)
	}
}

// DependsOnPlatform reports whether a type, or one that it holds by value, may differ between platforms.
func (p *Package) DependsOnPlatform(t types.Type) bool {
	switch t := t.(type) {
	case *types.Alias:
		return p.objectDepends(t.Obj())
	case *types.Named:
		arguments := slices.Collect(t.TypeArgs().Types())
		return p.objectDepends(t.Obj()) || slices.ContainsFunc(arguments, p.DependsOnPlatform)
	case *types.Array:
		return p.DependsOnPlatform(t.Elem())
	case *types.Struct:
		depends := func(field *types.Var) bool { return p.DependsOnPlatform(field.Type()) }
		return slices.ContainsFunc(slices.Collect(t.Fields()), depends)
	}
	return false
}

// objectDepends reports whether a constant or a type is declared for some platforms only, or in terms of one that is.
func (p *Package) objectDepends(object types.Object) bool {
	depends, known := p.dependent[object]
	file := p.FileOf(object.Pos())
	// Both architectures are little-endian.
	if known || file == nil || object.Pkg().Path() == "encoding/binary" {
		return depends
	}
	p.dependent[object] = !p.RelyOn(file)
	if !p.dependent[object] {
		p.dependent[object] = p.declarationDepends(file, object.Pos())
	}
	return p.dependent[object]
}

func (p *Package) declarationDepends(file *File, pos token.Pos) bool {
	path, _ := astutil.PathEnclosingInterval(file.Syntax, pos, pos+1)
	if len(path) < 3 {
		return false
	}
	switch spec := path[1].(type) {
	case *ast.TypeSpec:
		return p.layoutDepends(file.Info, spec.Type)
	case *ast.ValueSpec:
		// A constant without a value repeats the last one that has.
		for _, earlier := range path[2].(*ast.GenDecl).Specs {
			if earlier := earlier.(*ast.ValueSpec); earlier.Pos() <= pos && len(earlier.Values) > 0 {
				spec = earlier
			}
		}
		isDependent := func(value ast.Expr) bool { return p.PlatformPart(value) != nil }
		return slices.ContainsFunc(spec.Values, isDependent) || spec.Type != nil && isDependent(spec.Type)
	}
	return false
}

// layoutDepends looks at the syntax of a type, since only that shows where the length of an array comes from.
func (p *Package) layoutDepends(info *types.Info, t ast.Expr) bool {
	switch t := ast.Unparen(t).(type) {
	case *ast.ArrayType:
		return t.Len != nil && p.PlatformPart(t.Len) != nil || p.layoutDepends(info, t.Elt)
	case *ast.StructType:
		return slices.ContainsFunc(t.Fields.List, func(f *ast.Field) bool { return p.layoutDepends(info, f.Type) })
	}
	return p.DependsOnPlatform(info.TypeOf(t))
}
