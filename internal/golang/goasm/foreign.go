package goasm

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/text"
	"github.com/weft/weft/internal/opt"
)

const pointerType = "unsafe.Pointer"

// FromIR returns the package of the functions that a module exports. It changes the module, and may refuse.
func FromIR(m *ir.Module, name string) *Package {
	p := &Package{Name: name, data: layOutData(m)}
	owners, sources := map[string]*ir.Global{}, slices.Clone(m.Globals)
	for _, g := range sources {
		if g.Func == nil || g.Linkage != ir.External || g.Visibility == ir.Hidden {
			continue
		}
		f := wrap(m, g)
		if other := owners[f.Name]; other != nil {
			ir.Refuse(g.Pos, "@%s and @%s would both be %s in Go", other.Name, g.Name, f.Name)
		}
		owners[f.Name], p.Functions = g, append(p.Functions, f)
		var o opt.Optimizer
		o.Start(f.Code, nil)
		o.InlineAll()
		p.data.reach(f.Code)
		Finish(f.Code)
	}
	if len(p.Functions) == 0 {
		ir.Refuse(0, "the module exports no function")
	}
	for _, g := range sources {
		g.Func, g.Init = nil, nil
	}
	return p
}

// exported turns a name like dot_product into DotProduct.
func exported(g *ir.Global) (name string) {
	for word := range strings.SplitSeq(g.Name, "_") {
		name += strings.ToUpper(word[:min(1, len(word))]) + word[min(1, len(word)):]
	}
	if !token.IsIdentifier(name) || !token.IsExported(name) || name == "Level" {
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
func wrap(m *ir.Module, g *ir.Global) *Function {
	f := &Function{Name: exported(g)}
	f.Code = NewCode(m, "weft."+g.Name, g.Pos)
	b := ir.Builder{Func: f.Code, Pos: g.Pos}
	next := func(t ir.Type) ir.Value {
		size := int64(t.Bytes())
		f.ArgumentBytes = ir.AlignUp(f.ArgumentBytes, size) + size
		return b.Offset(f.Code.Params[0], f.ArgumentBytes-size)
	}
	var args []ir.Value
	for i := range g.Sig.Params {
		slot := &g.Sig.Params[i]
		field := Field{Name: text.Name(&m.Source, g.Func.At(g.Func.Params[i]).Pos), Type: goType(g, slot)}
		if !token.IsIdentifier(field.Name) {
			field.Name = ""
		}
		f.Params, args = append(f.Params, field), append(args, b.Load(slot.Type, next(slot.Type), slot.Type.Bytes()))
		f.Keeps = f.Keeps || slot.Type.IsPtr() && slot.Attrs&ir.NoCapture == 0
	}
	result := b.Call(g.Sig, b.Symbol(g), args...)
	if t := g.Sig.Result(); t != ir.Void {
		f.Results, f.ArgumentBytes = []Field{{Type: goType(g, &g.Sig.Results[0])}}, ir.AlignUp(f.ArgumentBytes, 8)
		if t == ir.I1 {
			result = b.Cast(ir.ZExt, ir.I8, result)
		}
		b.Store(next(t), result, t.Bytes())
	}
	b.Return()
	return f
}

// data is all the variables of a module, which every tier shares.
type data struct {
	bytes   []byte
	offsets map[ir.GlobalID]int64
	refs    map[int64]int64 // the places of addresses, and the offsets that they point at
}

// maxData bounds the variables of a module, in bytes.
const maxData = 1 << 28

func layOutData(m *ir.Module) *data {
	d := &data{offsets: map[ir.GlobalID]int64{}, refs: map[int64]int64{}}
	for _, g := range m.Globals {
		switch {
		case g.Name == "llvm.global_ctors" || g.TLS != ir.NotThreadLocal || g.Kind.HasTarget():
			ir.Refuse(g.Pos, "constructors, aliases and thread-local variables, such as @%s, are not supported in Go's assembly", g.Name)
		case g.Init == nil || g.IsIntrinsic():
			continue
		case m.Size(g.Type)+uint64(len(d.bytes)) > maxData:
			ir.Refuse(g.Pos, "with @%s, the variables take more than %d bytes", g.Name, maxData)
		}
		d.offsets[g.ID] = int64(len(d.bytes))
		d.bytes = append(d.bytes, make([]byte, ir.AlignUp(max(1, m.Size(g.Type)), maxAlign))...)
		for _, c := range g.Init.Chunks {
			copy(d.bytes[d.offsets[g.ID]+int64(c.Offset):], c.Bytes)
		}
		g.Align = min(g.Align, maxAlign)
	}
	for _, g := range m.Globals {
		if start, placed := d.offsets[g.ID]; placed {
			for _, ref := range g.Init.Refs {
				d.refer(m, g, start+int64(ref.Offset), ref)
			}
		}
	}
	return d
}

func (d *data) offsetOf(pos ir.Pos, g *ir.Global) int64 {
	offset, placed := d.offsets[g.ID]
	if !placed {
		ir.Refuse(pos, "@%s must be a variable of this module, or a function of it that is only called, for Go's assembly", g.Name)
	}
	return offset
}

func (d *data) refer(m *ir.Module, owner *ir.Global, at int64, ref ir.Ref) {
	target := d.offsetOf(owner.Pos, m.Globals[ref.Target.Global]) + ref.Addend
	switch {
	case ref.Relative:
		copy(d.bytes[at:][:ref.Size], binary.LittleEndian.AppendUint64(nil, uint64(target-d.offsetOf(owner.Pos, m.Globals[ref.Base.Global]))))
	case ref.Size == 8 && at%8 == 0:
		d.refs[at] = target
	default:
		ir.Refuse(owner.Pos, "an address in @%s must be whole and aligned, for Go's assembly", owner.Name)
	}
}

// reach makes f find each variable from its second parameter.
func (d *data) reach(f *ir.Func) {
	entry, addresses := f.Take(ir.Entry, nil), map[ir.Value]ir.Value{}
	b := ir.Builder{Func: f}
	var address func(pos ir.Pos, v ir.Value) ir.Value
	address = func(pos ir.Pos, v ir.Value) ir.Value {
		switch g := f.GlobalOf(v); {
		case addresses[v] != ir.None:
		case g != nil && !g.IsIntrinsic():
			addresses[v] = b.Offset(f.Params[1], d.offsetOf(pos, g))
		case f.Op(v) == ir.ConstList && f.Type(v).IsPtr():
			whole := f.Undef(f.Type(v))
			for i, lane := range f.Args(v) {
				whole = b.InsertAt(whole, address(pos, lane), i)
			}
			addresses[v] = whole
		default:
			return v
		}
		return addresses[v]
	}
	for _, block := range append([]ir.BlockData{{Insts: entry}}, f.Blocks[1:]...) {
		for _, v := range block.Insts {
			if f.Op(v) == ir.Call && f.Callee(v) == nil {
				ir.Refuse(f.At(v).Pos, "calls through a pointer are not supported in Go's assembly")
			}
			for i, arg := range f.Args(v) {
				found := address(f.At(v).Pos, arg)
				f.SetArg(v, i, found)
			}
		}
	}
	f.Insert(ir.Entry, len(f.Blocks[ir.Entry].Insts), entry...)
}

func (d *data) write(out *bytes.Buffer) {
	if len(d.bytes) == 0 {
		return
	}
	out.WriteString("\n")
	for at := int64(0); at < int64(len(d.bytes)); at += 8 {
		if target, isAddress := d.refs[at]; isAddress {
			fmt.Fprintf(out, "DATA %s+%d(SB)/8, $%[1]s%+[3]d(SB)\n", dataName, at, target)
		} else if word := binary.LittleEndian.Uint64(d.bytes[at:]); word != 0 {
			fmt.Fprintf(out, "DATA %s+%d(SB)/8, $%#016x\n", dataName, at, word)
		}
	}
	fmt.Fprintf(out, "GLOBL %s(SB), NOPTR, $%d\n", dataName, len(d.bytes))
}
