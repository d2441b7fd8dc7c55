package neon

import "github.com/weft/weft/internal/ir"

// lookup does a Lookup of bytes, 16 entries at a time, or returns None. Each step after the first leaves alone the
// lanes whose index is not among its own entries.
func (l lowering) lookup(table, indices ir.Value) ir.Value {
	const perRegister = 16
	t, entries := l.Type(indices), l.Type(table).Lanes()
	switch {
	case t.Elem() != ir.I8:
		return ir.None
	case !l.Has(Tbl, t):
		low, high := l.Halves(indices)
		return l.Concat(l.lookup(table, low), l.lookup(table, high))
	case entries <= perRegister:
		return l.machine(Tbl, t, 0, l.view(t.WithLanes(perRegister), table), indices)
	}
	result := l.machine(Tbl, t, 0, l.Subvector(table, 0, perRegister), indices)
	for first := perRegister; first < entries; first += perRegister {
		indices = l.ApplyInt(ir.Sub, indices, perRegister)
		result = l.machine(Tbx, t, 0, result, l.Subvector(table, first, perRegister), indices)
	}
	return result
}
