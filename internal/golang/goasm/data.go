package goasm

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"github.com/weft/weft/internal/ir"
)

const dataName = "weftData<>"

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
