package opt

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/ir"
)

// slot is an Alloca, and the parts of it that are loaded and stored.
type slot struct {
	size      int64
	fields    []field
	transfers []ir.Value // copies and fills of a constant length
	escapes   bool
}

// field is some bytes of a slot that are always accessed as a whole.
type field struct {
	offset, size int64
	t            ir.Type
	variable     int32
}

// place is a constant offset into a slot. Slots are numbered from 1.
type place struct {
	slot   int32
	offset int32
}

// Bounds on the slots that are taken apart.
const (
	maxFields   = 32
	maxTransfer = 128
)

// PromoteSlots keeps in values the stack slots, and the fields of them, that no pointer escapes from.
func (o *Optimizer) PromoteSlots() {
	const rounds = 4 // a promoted slot may have held the address of another
	for range rounds {
		if !o.findSlots() {
			return
		}
		if o.expandTransfers() {
			continue
		}
		if !o.promoteFields() {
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
	p.places = ir.Resize(p.places, len(o.Insts))
	for _, b := range o.cfg.Order {
		for _, v := range o.Blocks[b].Insts {
			if in := o.At(v); in.Op == ir.Alloca && !in.Has(ir.PerVScale) && in.Aux < 1<<20 {
				p.places[v], p.slots = place{slot: int32(len(p.slots))}, append(p.slots, slot{size: int64(in.Aux)})
			} else if in.Op == ir.PtrAdd && p.places[o.Arg(v, 0)].slot != 0 {
				at := p.places[o.Arg(v, 0)]
				n, ok := o.Sint(o.Arg(v, 1))
				if offset := int64(at.offset) + n*int64(in.Aux); ok && offset >= 0 && offset <= p.slots[at.slot].size {
					p.places[v] = place{at.slot, int32(offset)}
				}
			}
		}
	}
	for _, b := range o.cfg.Order {
		for _, v := range o.Blocks[b].Insts {
			if (o.Op(v) == ir.Call || o.Op(v) == ir.Invoke) && o.Signature(v).Attrs&ir.ReturnsTwice != 0 {
				return false
			}
			for i, arg := range o.Args(v) {
				if at := p.places[arg]; !p.slots[at.slot].escapes {
					p.slots[at.slot].escapes = !o.noteUse(v, i, at)
				}
			}
		}
	}
	return slices.ContainsFunc(p.slots, func(s slot) bool { return !s.escapes })
}

// noteUse reports whether operand i of v leaves a slot fit for promotion.
func (o *Optimizer) noteUse(v ir.Value, i int, at place) bool {
	s, in := &o.promotion.slots[at.slot], o.At(v)
	switch in.Op {
	case ir.PtrAdd:
		return o.promotion.places[v].slot != 0
	case ir.LifetimeStart, ir.LifetimeEnd:
		return true
	case ir.MemCopy, ir.MemSet:
		n, ok := o.Uint(o.Arg(v, 2))
		s.transfers = append(s.transfers, v)
		return ok && n <= maxTransfer && int64(at.offset)+int64(n) <= s.size && !in.Has(ir.Volatile) && (in.Op == ir.MemCopy || o.IsZero(o.Arg(v, 1)))
	case ir.Load, ir.Store:
		t := in.Type
		if in.Op == ir.Store {
			t = o.Type(o.Arg(v, 1))
		}
		return i == 0 && !in.Has(ir.Volatile) && !t.IsScalable() && s.addField(field{int64(at.offset), o.storeSize(t), t, 0})
	}
	return false
}

func (o *Optimizer) storeSize(t ir.Type) int64 {
	if t.IsAggregate() {
		return int64(o.Module.Size(t))
	}
	return int64(t.Bytes())
}

func (s *slot) addField(f field) bool {
	for _, known := range s.fields {
		if known.offset < f.offset+f.size && f.offset < known.offset+known.size {
			return known.offset == f.offset && convertible(known.t, f.t)
		}
	}
	s.fields = append(s.fields, f)
	return len(s.fields) <= maxFields && f.size > 0 && f.offset+f.size <= s.size
}

// convertible reports whether a store of one type and a load of the other are a cast.
func convertible(a, b ir.Type) bool {
	plain := func(t ir.Type) bool {
		return !t.IsAggregate() && !t.IsVector() && t.Bits()%8 == 0 && (!t.IsPtr() || t.AddrSpace() == 0)
	}
	return a == b || plain(a) && plain(b) && a.Bits() == b.Bits()
}

// expandTransfers turns the copies and fills of slots into an access for each field. It reports whether there were any.
func (o *Optimizer) expandTransfers() bool {
	p, expansions := &o.promotion, map[ir.Value][]field{}
	for n := range p.slots {
		s := &p.slots[n]
		if s.escapes || len(s.fields) == 0 {
			continue
		}
		slices.SortFunc(s.fields, func(a, b field) int { return cmp.Compare(a.offset, b.offset) })
		var own [][]field
		for _, v := range s.transfers {
			at := p.places[o.Arg(v, 0)]
			if at.slot != int32(n) {
				at = p.places[o.Arg(v, 1)]
			}
			own = append(own, s.cover(int64(at.offset), int64(o.At(o.Arg(v, 2)).Aux)))
		}
		if !slices.ContainsFunc(own, func(fields []field) bool { return fields == nil }) {
			for i, v := range s.transfers {
				expansions[v] = own[i]
			}
		}
	}
	if len(expansions) == 0 {
		return false
	}
	for _, o.Block = range o.cfg.Order {
		o.taken = o.Take(o.Block, o.taken)
		for _, v := range o.taken {
			if fields := expansions[v]; fields == nil {
				o.Append(o.Block, v)
			} else {
				o.expandTransfer(v, fields)
			}
		}
	}
	return true
}

// cover returns fields, counted from start, that fill a range exactly, or nil if one lies across its edge.
func (s *slot) cover(start, length int64) (fields []field) {
	at, end := start, start+length
	fill := func(to int64) {
		for at < to {
			size := min(int64(1)<<ir.Log2(to-at), (at|8)&-(at|8))
			fields, at = append(fields, field{offset: at - start, size: size, t: ir.Int(8 * int(size))}), at+size
		}
	}
	for _, f := range s.fields {
		if f.offset+f.size <= start || f.offset >= end {
			continue
		} else if f.offset < start || f.offset+f.size > end || f.t.IsAggregate() || int64(f.t.Bits()) != 8*f.size {
			return nil
		}
		fill(f.offset)
		fields, at = append(fields, field{offset: at - start, size: f.size, t: f.t}), at+f.size
	}
	fill(end)
	return fields
}

func (o *Optimizer) expandTransfer(v ir.Value, fields []field) {
	in := *o.At(v)
	to, from := o.Args2(v)
	o.Pos, o.At(v).Block = in.Pos, ir.NoBlock
	for _, f := range fields {
		x, align := o.Zero(f.t), int((f.offset|int64(in.Align()))&-(f.offset|int64(in.Align())))
		if in.Op == ir.MemCopy {
			x = o.Load(f.t, o.Offset(from, f.offset), align)
		}
		o.Store(o.Offset(to, f.offset), x, align)
	}
}
