package opt

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// slot is an Alloca, and the parts of it that are loaded and stored.
type slot struct {
	size      int64
	fields    []field
	transfers []ir.Value // copies and fills of a constant length
	escapes   bool       // it must stay in memory
}

// field is some bytes of a slot that are always accessed as a whole.
type field struct {
	offset, size int64
	t            ir.Type
	variable     int32
}

func (f field) end() int64 { return f.offset + f.size }

// place is a constant offset into a slot. Slot 0 stands for all other memory, and always escapes.
type place struct {
	slot   int32
	offset int32
}

// Bounds on the slots that are taken apart.
const (
	maxSlotBytes = 1 << 20
	maxFields    = 32
	maxTransfer  = 128
)

// PromoteSlots keeps in values the stack slots, and the fields of them, that no pointer escapes from.
//
//	var x int
//	x = 1
//	if c { x = a }     =>     return phi(a, 1)
//	return x
//
// This file finds the slots and their fields, slotcopy.go splits copies of them, and promote.go makes the values.
func (o *Optimizer) PromoteSlots() {
	const rounds = 4 // a promoted slot may have held the address of another
	for range rounds {
		promotable := o.findSlots()
		if !promotable {
			return
		}
		changed := o.splitTransfers()
		if !changed {
			changed = o.promoteFields()
		}
		if !changed {
			return
		}
	}
}

// findSlots reports whether some slot does not escape.
func (o *Optimizer) findSlots() bool {
	p := &o.promotion
	p.slots = append(p.slots[:0], slot{escapes: true})
	if !slices.ContainsFunc(o.Insts, func(in ir.Inst) bool { return in.Op == ir.Alloca && in.Block != ir.NoBlock }) {
		return false
	}
	o.analyze()
	o.dropUnreachable()
	o.findPlaces()
	for _, b := range o.cfg.Order {
		for _, v := range o.Blocks[b].Insts {
			// After a longjmp, a local holds what was last stored to it, which no value could.
			if o.Op(v).IsOneOf(ir.Call, ir.Invoke) && o.Signature(v).Attrs&ir.ReturnsTwice != 0 {
				return false
			}
			for i, arg := range o.Args(v) {
				if at := p.places[arg]; !p.slots[at.slot].escapes {
					harmless := o.noteUse(v, i, at)
					p.slots[at.slot].escapes = !harmless
				}
			}
		}
	}
	return slices.ContainsFunc(p.slots, func(s slot) bool { return !s.escapes })
}

// findPlaces numbers the slots, and follows constant offsets from them.
func (o *Optimizer) findPlaces() {
	p := &o.promotion
	p.places = ir.Resize(p.places, len(o.Insts))
	for _, b := range o.cfg.Order {
		for _, v := range o.Blocks[b].Insts {
			switch in := o.At(v); {
			case in.Op == ir.Alloca && !in.Has(ir.PerVScale) && in.Aux < maxSlotBytes:
				p.places[v] = place{slot: int32(len(p.slots))}
				p.slots = append(p.slots, slot{size: int64(in.Aux)})
			case in.Op == ir.PtrAdd && p.places[o.Arg(v, 0)].slot != 0:
				base := p.places[o.Arg(v, 0)]
				index, constant := o.Sint(o.Arg(v, 1))
				offset := int64(base.offset) + index*int64(in.Aux)
				if constant && offset >= 0 && offset <= p.slots[base.slot].size {
					p.places[v] = place{base.slot, int32(offset)}
				}
			}
		}
	}
}

// noteUse records the use of a place as operand i of v, and reports whether that leaves its slot fit for promotion.
func (o *Optimizer) noteUse(v ir.Value, i int, at place) bool {
	s, in := &o.promotion.slots[at.slot], o.At(v)
	switch in.Op {
	case ir.PtrAdd:
		return o.promotion.places[v].slot != 0
	case ir.LifetimeStart, ir.LifetimeEnd:
		return true
	case ir.MemCopy, ir.MemSet:
		s.transfers = append(s.transfers, v)
		length, constant := o.Uint(o.Arg(v, 2))
		staysInside := constant && length <= maxTransfer && int64(at.offset)+int64(length) <= s.size
		return staysInside && !in.Has(ir.Volatile) && (in.Op == ir.MemCopy || o.IsZero(o.Arg(v, 1)))
	case ir.Load, ir.Store:
		t, isAddress := o.DataType(v), i == 0 // as the stored value, the pointer would escape
		if !isAddress || in.Has(ir.Volatile) || t.IsScalable() {
			return false
		}
		return s.addField(field{offset: int64(at.offset), size: analysis.StoreSize(o.Func, t), t: t})
	}
	return false
}

// addField reports false for a field that lies partly over another, or is one too many.
func (s *slot) addField(f field) bool {
	for _, known := range s.fields {
		if known.offset < f.end() && f.offset < known.end() {
			return known.offset == f.offset && convertible(known.t, f.t)
		}
	}
	s.fields = append(s.fields, f)
	return len(s.fields) <= maxFields && f.size > 0 && f.end() <= s.size
}

// convertible reports whether a store of one type and a load of the other are a cast.
func convertible(a, b ir.Type) bool {
	return a == b || isPlainBytes(a) && isPlainBytes(b) && a.Bits() == b.Bits()
}

// isPlainBytes reports whether t is a scalar whose bits are just its bytes in memory.
func isPlainBytes(t ir.Type) bool {
	if t.IsAggregate() || t.IsVector() {
		return false
	}
	return t.Bits()%8 == 0 && (!t.IsPtr() || t.AddrSpace() == 0)
}
