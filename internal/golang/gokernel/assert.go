package gokernel

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/types"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/golang/gocopy"
)

// Assembly relies on the layout of types and on the values of constants. This file makes generated code fail to compile
// once one of those has changed. A type with hidden fields in another package may change with any release of that, so
// the code compares its shape at start-up instead, and runs no assembly if it differs.

// layouts is the declared types that some code relies on.
type layouts struct {
	*Package
	seen map[types.Type]bool
	// spelled has those that can be spelled out, shaped those that can only be named, and unchecked the rest.
	spelled, shaped, unchecked []types.Type
	// inShape has the types that are part of one that is shaped.
	inShape map[types.Type]bool
}

func (p *Package) layoutsOf(used []types.Type) *layouts {
	l := &layouts{Package: p, seen: map[types.Type]bool{}, inShape: map[types.Type]bool{}}
	for _, t := range used {
		l.add(t)
	}
	l.unchecked = slices.DeleteFunc(l.unchecked, func(t types.Type) bool { return l.inShape[t] })
	return l
}

// uncheckedType returns one of some types whose layout generated code has no way to check, or nil.
func (p *Package) uncheckedType(used []types.Type) types.Type {
	if l := p.layoutsOf(used); len(l.unchecked) > 0 {
		return l.unchecked[0]
	}
	return nil
}

// partsOf returns the types that one holds by value.
func partsOf(t types.Type) (parts []types.Type) {
	switch u := t.Underlying().(type) {
	case *types.Array:
		return []types.Type{u.Elem()}
	case *types.Struct:
		for field := range u.Fields() {
			parts = append(parts, field.Type())
		}
	}
	return parts
}

func (l *layouts) add(t types.Type) {
	if l.seen[t] {
		return
	}
	l.seen[t] = true
	declared, isDeclared := t.(interface{ Obj() *types.TypeName })
	_, isStruct := t.Underlying().(*types.Struct)
	_, isInterface := t.Underlying().(*types.Interface)
	isDeclared = isDeclared && declared.Obj().Pkg() != nil
	isForeignStruct := isDeclared && isStruct && !l.Model.Owns(declared.Obj().Pkg())
	switch {
	case !isDeclared || isInterface || isForeignStruct && len(partsOf(t)) == 0:
	case gocopy.CanSpell(l.Model, t) && gocopy.CanSpell(l.Model, t.Underlying()):
		l.spelled = append(l.spelled, t)
	case gocopy.CanSpell(l.Model, t):
		l.shaped = append(l.shaped, t)
		l.addToShape(t)
		return
	case isForeignStruct && declared.Obj().Parent() == declared.Obj().Pkg().Scope():
		l.unchecked = append(l.unchecked, t)
	}
	for _, part := range partsOf(t) {
		l.add(part)
	}
}

func (l *layouts) addToShape(t types.Type) {
	if !l.inShape[t] {
		l.inShape[t] = true
		for _, part := range partsOf(t) {
			l.addToShape(part)
		}
	}
}

const shapeHelper = `
// weftShape describes a type's layout, and the kind of what it points at.
func weftShape(t @name.Type) string {
	shape := t.Kind().String()
	switch t.Kind() {
	case @name.Struct:
		for i := 0; i < t.NumField(); i++ {
			shape += " " + t.Field(i).Name + "(" + weftShape(t.Field(i).Type) + ")"
		}
	case @name.Array:
		shape = @name.ArrayOf(t.Len(), @name.TypeOf(false)).String() + " " + weftShape(t.Elem())
	case @name.Ptr, @name.Slice:
		shape += " " + t.Elem().Kind().String()
	}
	return shape
}
`

// shapeOf returns what weftShape does.
func shapeOf(t types.Type) string {
	shape := gocopy.KindOf(t)
	switch u := t.Underlying().(type) {
	case *types.Struct:
		for field := range u.Fields() {
			shape += " " + field.Name() + "(" + shapeOf(field.Type()) + ")"
		}
	case *types.Array:
		shape = fmt.Sprintf("[%d]bool %s", u.Len(), shapeOf(u.Elem()))
	case *types.Pointer:
		shape += " " + gocopy.KindOf(u.Elem())
	case *types.Slice:
		shape += " " + gocopy.KindOf(u.Elem())
	}
	return shape
}

// inlined returns the syntax of the functions that the assembly holds, as the model has them.
func (p *Package) inlined() (all []ast.Node) {
	for _, l := range p.hooked() {
		for _, in := range l.gaining() {
			all = append(all, in.translated.Inlined...)
		}
	}
	return all
}

// named returns the constants and types that the code in assembly names, but for those of Go's library.
func (p *Package) named() (constants []*types.Const, named []types.Type) {
	sources := p.inlined()
	for _, l := range p.hooked() {
		sources = append(sources, l.Function.Decl)
	}
	for _, syntax := range sources {
		info := p.Model.FileOf(syntax.Pos()).Info
		for node := range ast.Preorder(syntax) {
			name, _ := node.(*ast.Ident)
			used := info.Uses[name]
			if used == nil || used.Pkg() == nil || !gocopy.CanName(p.Model, used) {
				continue
			}
			if file := p.Model.FileOf(used.Pos()); file == nil || file.Standard || p.Model.PlatformPart(name) != nil {
				continue
			}
			if c, ok := used.(*types.Const); ok {
				constants = append(constants, c)
			} else if _, isBasic := used.Type().Underlying().(*types.Basic); isBasic && info.Types[name].IsType() {
				named = append(named, used.Type())
			}
		}
	}
	return constants, named
}

// stillEquals returns the Go condition that a constant has its value, or "".
func stillEquals(name string, value constant.Value) string {
	switch value.Kind() {
	case constant.Float:
		if x, _ := constant.Float64Val(value); !math.IsInf(x, 0) {
			return fmt.Sprintf("float64(%s) == %s", name, strconv.FormatFloat(x, 'g', -1, 64))
		}
	case constant.Bool, constant.Int, constant.String:
		return name + " == " + value.ExactString()
	}
	return ""
}

// assertions returns declarations that compile only while the assembly is current, and a condition under which it
// must not run, or "".
func (p *Package) assertions(imports *gocopy.Imports) (declarations, disabledIf string) {
	constants, used := p.named()
	for _, l := range p.hooked() {
		for _, in := range l.gaining() {
			used = append(used, in.translated.Types...)
		}
	}
	l := p.layoutsOf(used)
	lines, shapes := map[string]bool{}, map[string]bool{}
	for _, t := range l.spelled {
		lines[fmt.Sprintf("_ = (*%s)((*%s)(nil))\n", imports.Spell(t.Underlying()), imports.Spell(t))] = true
	}
	for _, c := range constants {
		name := strings.TrimPrefix(imports.Qualifier(c.Pkg())+"."+c.Name(), ".")
		if holds := stillEquals(name, c.Val()); holds != "" {
			lines["_ = map[bool]int{false: 0, "+holds+": 1}\n"] = true
		}
	}
	for _, t := range l.shaped {
		const differs = "weftShape(%s.TypeOf((*%s)(nil)).Elem()) != %q"
		shapes[fmt.Sprintf(differs, imports.Standard("reflect"), imports.Spell(t), shapeOf(t))] = true
	}
	if len(lines) > 0 {
		declarations = "\n// An error here means that a type or a constant has changed: run weft go again.\n" +
			"func _() {\n" + strings.Join(slices.Sorted(maps.Keys(lines)), "") + "}\n"
	}
	return declarations, strings.Join(slices.Sorted(maps.Keys(shapes)), " ||\n")
}
