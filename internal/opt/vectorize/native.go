package vectorize

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// hasNative reports whether the target has one instruction for an access under a mask. Without one the legalizer
// goes lane by lane, which is slow to compile and could not win as a variant or as a tail.
func (p *plan) hasNative(a *access) bool {
	needsNoMask := a.pattern == uniform || a.pattern == guarded || a.table != nil || a.window != nil
	if needsNoMask || a.isSerial {
		return true
	}
	info, vector := p.target.Info(), ir.Vector
	if info.ScalableBits != 0 {
		vector = ir.Scalable
	}
	elem := p.DataType(a.source)
	if elem.IsPtr() {
		elem = elem.AsInt()
	}
	in, address := ir.Inst{Aux: ir.Access{Scale: 1}.Pack()}, p.Undef(p.index)
	if !a.isScattered() {
		in.Op, in.Type = ir.MaskedLoad, vector(info.VectorBits/elem.Bits(), elem)
		return p.target.Selects(p.Func, p.New(in, address, p.Undef(in.Type.AsBool()), p.Undef(in.Type)))
	}
	// The indices take at least 32 bits a lane, and in a scalable vector as many as the data.
	t, indexBits := vector(info.VectorBits/max(32, elem.Bits()), elem), 32
	if t.IsScalable() {
		indexBits = max(32, elem.Bits())
	}
	indices, data, mask := p.Undef(t.WithElem(ir.Int(indexBits))), p.Undef(t), p.Undef(t.AsBool())
	if a.isStore {
		in.Op, in.Type = ir.Scatter, ir.Void
		return p.target.Selects(p.Func, p.New(in, address, indices, data, mask))
	}
	in.Op, in.Type = ir.Gather, t
	return p.target.Selects(p.Func, p.New(in, address, indices, mask, data))
}

// goesLaneByLane reports whether an access takes a scalar instruction for each lane.
func (p *plan) goesLaneByLane(a *access) bool {
	isPlain := a.pattern == adjacent && p.isUnmasked(a) && (!a.isStore || !a.group.hasGaps())
	return !isPlain && !p.hasNative(a)
}

// canMaskAll reports whether the target has every access under a mask.
func (p *plan) canMaskAll() bool {
	return len(p.serial) == 0 && !slices.ContainsFunc(p.accesses, func(a *access) bool { return !p.hasNative(a) })
}

// variants returns the ways to widen the body that give different code.
func (p *plan) variants() []variant {
	all := []variant{0}
	if slices.ContainsFunc(p.accesses, func(a *access) bool { return a.isScattered() && p.hasNative(a) }) {
		all = append(all, byLanes)
	}
	if p.hasLargeTable() && !p.looksAhead {
		all = append(all, byGathers)
	}
	if slices.ContainsFunc(p.carried, p.countsCondition) {
		for _, v := range all {
			all = append(all, v|byCount)
		}
	}
	return all
}

// vectorRegisters returns how many of its widest vectors the target holds in registers.
func (z *Vectorizer) vectorRegisters() int {
	info := z.target.Info()
	return len(info.Registers.Classes[z.target.ClassOf(ir.Vector(info.VectorBits/32, ir.I32))].Regs)
}
