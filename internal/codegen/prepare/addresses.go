package prepare

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/debuginfo"
)

// keepAddresses stores in slots the addresses of the variables that have none: those passed by a pointer, and arrays of
// variable length. A debugger then finds them after their last use too.
//
// Debug information must not change the code, so it is not asked which those are. Unoptimized IR stores each ordinary
// parameter to a slot by itself, and any other pointer is taken for one.
func (p *Preparer) keepAddresses() {
	if p.Global == nil || p.Sig.Conv == ir.ConvGo || p.target.Info().NoLibrary {
		return
	}
	slots := map[ir.Value]ir.Value{}
	keep := func(address ir.Value) []ir.Value {
		t := p.Type(address)
		align := uint8(ir.Log2(t.Bytes()))
		slots[address] = p.New(ir.Inst{Op: ir.Alloca, Sub: align, Type: t, Aux: uint64(t.Bytes())})
		return []ir.Value{slots[address], p.New(ir.Inst{Op: ir.Store, Sub: align}, slots[address], address)}
	}
	var first []ir.Value
	for _, param := range p.pointersWithoutSlots() {
		first = append(first, keep(param)...)
	}
	p.Insert(ir.Entry, 0, first...)
	for _, b := range p.order {
		for i := len(p.Blocks[b].Insts) - 1; i >= 0; i-- {
			if v := p.Blocks[b].Insts[i]; p.Op(v) == ir.DynAlloca {
				p.Insert(b, i+1, keep(v)...)
			}
		}
	}
	for i := range p.Bindings {
		if b := &p.Bindings[i]; b.InMemory && slots[b.Value] != ir.None {
			b.Value, b.Path = slots[b.Value], slices.Concat([]byte{debuginfo.OpDeref}, b.Path)
		}
	}
}

// pointersWithoutSlots returns the parameters that are pointers and that the entry block does not store.
func (p *Preparer) pointersWithoutSlots() (params []ir.Value) {
	isStored := make([]bool, len(p.Params))
	for _, v := range p.Blocks[ir.Entry].Insts {
		if p.Op(v) == ir.Store && p.Op(p.Arg(v, 0)) == ir.Alloca && p.Op(p.Arg(v, 1)) == ir.Param {
			isStored[p.At(p.Arg(v, 1)).Aux] = true
		}
	}
	for i, slot := range p.Sig.Params {
		if slot.Type.IsPtr() && !slot.Type.IsVector() && slot.Attrs&ir.ByVal == 0 && !isStored[i] {
			params = append(params, p.Params[i])
		}
	}
	return params
}
