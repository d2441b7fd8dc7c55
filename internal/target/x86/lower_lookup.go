package x86

import "github.com/weft/weft/internal/ir"

// lowerLookup does a Lookup in a table of one or two registers, or returns None. Its result fits one register.
func (l lowering) lowerLookup(table, indices ir.Value) ir.Value {
	t, tableBytes := l.Type(indices), l.Type(table).Bytes()
	if t.Elem() == ir.I8 && tableBytes <= 16 {
		return l.shuffleBytes(table, indices)
	}
	size := max(16, t.Bytes(), tableBytes)
	if t.ElemBits() >= 32 {
		size = max(size, 32) // there is no narrower vpermd or vpermq
	}
	register := t.WithLanes(min(size, l.t.vectorBytes) / t.Elem().Bytes())
	switch {
	case size <= l.t.vectorBytes && l.t.offers(PERM.of(t), size):
		return l.view(t, l.row(PERM.of(t), l.view(register, indices), l.view(register, table)))
	case size == 2*l.t.vectorBytes && l.t.offers(PERMI2.of(t), l.t.vectorBytes):
		low, high := l.Halves(table)
		return l.view(t, l.row(PERMI2.of(t), l.view(register, indices), low, high))
	}
	return ir.None
}

// shuffleBytes looks bytes up by pshufb, which needs the table in each 16 bytes of its register.
func (l lowering) shuffleBytes(table, indices ir.Value) ir.Value {
	t, entries := l.Type(indices), l.Type(table).Lanes()
	if t.Bytes() > l.t.integerBytes() {
		low, high := l.Halves(indices)
		return l.Concat(l.shuffleBytes(table, low), l.shuffleBytes(table, high))
	}
	repeated := l.ShuffleBy(table, ir.None, max(16, t.Lanes()), func(i int) int {
		return either(i%16 < entries, i%16, -1)
	})
	return l.machine(PSHUFB, t, 0, repeated, indices)
}
