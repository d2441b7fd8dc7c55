package opt

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/ir"
)

// splitTransfers turns the copies and fills of slots into an access for each field. It reports whether there were any.
//
//	var pair struct{ a, b int32 }            pair.a = from.a
//	memcpy(&pair, from, 8)            =>     pair.b = from.b
func (o *Optimizer) splitTransfers() bool {
	splits := map[ir.Value][]field{}
	for n := range o.promotion.slots {
		o.planSplits(int32(n), splits)
	}
	if len(splits) == 0 {
		return false
	}
	for _, b := range o.cfg.Order {
		o.Block = b
		o.taken = o.Take(b, o.taken)
		for _, v := range o.taken {
			if fields := splits[v]; fields != nil {
				o.splitTransfer(v, fields)
			} else {
				o.Append(b, v)
			}
		}
	}
	return true
}

// planSplits adds the fields of each transfer of a slot, or of none: one that stays would keep the slot in memory.
func (o *Optimizer) planSplits(n int32, splits map[ir.Value][]field) {
	p := &o.promotion
	s := &p.slots[n]
	if s.escapes || len(s.fields) == 0 {
		return
	}
	slices.SortFunc(s.fields, func(a, b field) int { return cmp.Compare(a.offset, b.offset) })
	covers := make([][]field, len(s.transfers))
	for i, v := range s.transfers {
		at := p.places[o.Arg(v, 0)]
		if at.slot != n { // then the slot is the source
			at = p.places[o.Arg(v, 1)]
		}
		length, _ := o.Uint(o.Arg(v, 2))
		covers[i] = s.cover(int64(at.offset), int64(length))
		if covers[i] == nil {
			return
		}
	}
	for i, v := range s.transfers {
		splits[v] = covers[i]
	}
}

// cover returns fields, counted from start, that fill a range exactly, or nil if one lies across its edge.
// Integers fill the gaps between the slot's own fields.
func (s *slot) cover(start, length int64) (fields []field) {
	at, end := start, start+length
	add := func(size int64, t ir.Type) {
		fields = append(fields, field{offset: at - start, size: size, t: t})
		at += size
	}
	fillGap := func(to int64) {
		const widest = 8
		for at < to {
			size := min(int64(1)<<ir.Log2(to-at), lowestBit(at|widest))
			add(size, ir.Int(8*int(size)))
		}
	}
	for _, f := range s.fields {
		if f.end() <= start || f.offset >= end {
			continue
		}
		// A value with padding would not carry all of the bytes that the transfer does.
		hasPadding := f.t.IsAggregate() || int64(f.t.Bits()) != 8*f.size
		if f.offset < start || f.end() > end || hasPadding {
			return nil
		}
		fillGap(f.offset)
		add(f.size, f.t)
	}
	fillGap(end)
	return fields
}

func (o *Optimizer) splitTransfer(v ir.Value, fields []field) {
	in := *o.At(v)
	to, from := o.Args2(v)
	o.Pos, o.At(v).Block = in.Pos, ir.NoBlock
	for _, f := range fields {
		x, align := o.Zero(f.t), int(lowestBit(f.offset|int64(in.Align())))
		if in.Op == ir.MemCopy {
			x = o.Load(f.t, o.Offset(from, f.offset), align)
		}
		o.Store(o.Offset(to, f.offset), x, align)
	}
}
