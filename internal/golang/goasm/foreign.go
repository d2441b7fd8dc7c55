package goasm

import (
	"go/token"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
	"github.com/weft/weft/internal/ir/text"
	"github.com/weft/weft/internal/opt"
)

const pointerType = "unsafe.Pointer"

// Package is one that is made from IR.
type Package struct {
	name      string
	functions []*function
	data      *data

	// These concern a package that depends on its target; see bound.go.
	arch    *arch // that its triple names, or nil
	isBound bool
	twin    *Package // that serves the other architecture
}

// function is one that such a package exports.
type function struct {
	name            string
	params, results []field
	argumentBytes   int64 // of both, on the stack
	// keeps says that a pointer that it is given, or one that is reached through that, may outlive the call.
	keeps bool
	code  *ir.Func
	needs needs
}

// field is a parameter or a result, in Go's spelling.
type field struct{ name, goType string }

// FromIR returns the package of the functions that a module exports. It changes the module, and may refuse.
func FromIR(m *ir.Module, name string) *Package {
	if len(m.Assembly) > 0 {
		ir.Refuse(m.Assembly[0].Pos, "module-level inline assembly (module asm) is not supported in Go's assembly")
	}
	p := &Package{name: name, data: layOutData(m), arch: archOf(m)}
	owners, sources := map[string]*ir.Global{}, slices.Clone(m.Globals)
	for _, g := range sources {
		if g.Func == nil || g.Linkage != ir.External || g.Visibility == ir.Hidden {
			continue
		}
		f := wrap(m, g)
		if other := owners[f.name]; other != nil {
			ir.Refuse(g.Pos, "@%s and @%s would both be %s in Go", other.Name, g.Name, f.name)
		}
		owners[f.name], p.functions = g, append(p.functions, f)
		var o opt.Optimizer
		o.Start(f.code, nil)
		o.InlineAll()
		if pos := firstBound(f.code); pos != 0 {
			p.bind(pos)
		}
		p.data.reach(f.code)
		f.keeps = f.keeps || yieldsPointer(f.code)
		Finish(f.code)
	}
	if len(p.functions) == 0 {
		ir.Refuse(0, "the module exports no function")
	}
	for _, g := range sources {
		g.Func, g.Init = nil, nil
	}
	return p
}

// yieldsPointer reports whether code stores a pointer outside its frame, as it does to return one. That may be one
// that it has loaded, of which the attributes of its parameters say nothing.
func yieldsPointer(f *ir.Func) bool {
	for _, block := range f.Blocks {
		for _, v := range block.Insts {
			if f.Op(v) == ir.Store && f.Type(f.Arg(v, 1)).IsPtr() && f.Op(analysis.Object(f, f.Arg(v, 0))) != ir.Alloca {
				return true
			}
		}
	}
	return false
}

// exported turns a name like dot_product into DotProduct.
func exported(g *ir.Global) (name string) {
	for word := range strings.SplitSeq(g.Name, "_") {
		name += strings.ToUpper(word[:min(1, len(word))]) + word[min(1, len(word)):]
	}
	if !token.IsIdentifier(name) || !token.IsExported(name) {
		ir.Refuse(g.Pos, "the name %q cannot be exported from Go", g.Name)
	}
	return name
}

func goType(g *ir.Global, slot *ir.Slot) string {
	switch t := slot.Type; {
	case t.IsVector() || t.IsAggregate() || slot.Attrs&ir.ByVal != 0:
	case t.IsPtr():
		return pointerType
	case t == ir.I1:
		return "bool"
	case t == ir.Float || t == ir.Double:
		return "float" + strconv.Itoa(t.Bits())
	case t.IsInt() && slices.Contains([]int{8, 16, 32, 64}, t.Bits()) && slot.Attrs&ir.ZeroExt != 0:
		return "uint" + strconv.Itoa(t.Bits())
	case t.IsInt() && slices.Contains([]int{8, 16, 32, 64}, t.Bits()):
		return "int" + strconv.Itoa(t.Bits())
	}
	ir.Refuse(g.Pos, "Go cannot call @%s: its parameters and its result must be numbers or pointers", g.Name)
	return ""
}

// wrap returns a function that calls g with the arguments on Go's stack.
func wrap(m *ir.Module, g *ir.Global) *function {
	f := &function{name: exported(g)}
	f.code = NewCode(m, "weft."+g.Name, g.Pos)
	b := ir.Builder{Func: f.code, Pos: g.Pos}
	next := func(t ir.Type) ir.Value {
		size := int64(t.Bytes())
		f.argumentBytes = ir.AlignUp(f.argumentBytes, size) + size
		return b.Offset(f.code.Params[0], f.argumentBytes-size)
	}
	var args []ir.Value
	for i := range g.Sig.Params {
		slot := &g.Sig.Params[i]
		param := field{name: text.Name(&m.Source, g.Func.At(g.Func.Params[i]).Pos), goType: goType(g, slot)}
		if !token.IsIdentifier(param.name) {
			param.name = ""
		}
		f.params, args = append(f.params, param), append(args, b.Load(slot.Type, next(slot.Type), slot.Type.Bytes()))
		f.keeps = f.keeps || slot.Type.IsPtr() && slot.Attrs&ir.NoCapture == 0
	}
	result := b.Call(g.Sig, b.Symbol(g), args...)
	if t := g.Sig.Result(); t != ir.Void {
		f.results, f.argumentBytes = []field{{goType: goType(g, &g.Sig.Results[0])}}, ir.AlignUp(f.argumentBytes, 8)
		if t == ir.I1 {
			result = b.Cast(ir.ZExt, ir.I8, result)
		}
		b.Store(next(t), result, t.Bytes())
	}
	b.Return()
	return f
}
