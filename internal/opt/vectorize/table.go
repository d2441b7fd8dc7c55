package vectorize

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// table is a small array that an indexed load reads. It is loaded whole, and the lanes are picked by a shuffle.
//
//	for i := range x {                entries := t[0:16]
//		y[i] = t[x[i]&15]     =>      for each vector of x {
//	}                                     y[i:] = lookup(entries, x[i:] & 15)
//	                                  }
//
// That reads entries which the loop may never touch. They are readable if they lie in a known object, or in the one
// unit of memory protection in which the loop is sure to read an entry.
type table struct {
	entries    int64
	isReadable bool // even if the loop never comes to read it
}

// The largest tables.
const (
	maxTableEntries   = 256
	maxTableRegisters = 4 // of entries that are wider than a byte
)

// findTable lets an indexed load read a table, if it can. Its index then counts entries, and has their width.
func (p *plan) findTable(a *access) {
	scale := int64(a.scale)
	if a.isStore || !p.target.Info().LooksUpBytes || scale%a.size != 0 {
		return
	}
	index := p.Arg(a.value, 0)
	t, base, first := p.tableByIndex(a, index), a.base, int64(0)
	object := analysis.Decompose(p.Func, a.base)
	if whole := p.tableOfObject(a, object); whole != nil && (t == nil || !t.isReadable) {
		t, base, first = whole, object.Base, object.Offset/a.size
	}
	if t == nil || !t.isReadable && !p.requireOneUnit(a, t.entries*a.size) {
		return
	}
	index = p.ApplyInt(ir.Mul, p.Resize(ir.SExt, ir.Int(8*int(a.size)), index), scale/a.size)
	p.SetArg(a.value, 0, p.ApplyInt(ir.Add, index, first))
	a.table, a.base, a.scale = t, base, uint8(a.size)
}

// holdsTable reports whether a table of some entries is small enough for an access.
func (p *plan) holdsTable(a *access, entries int64) bool {
	fitsRegisters := 8*a.size*entries <= maxTableRegisters*int64(p.target.Info().VectorBits)
	return entries >= 2 && entries <= maxTableEntries && (a.size == 1 || fitsRegisters)
}

// tableByIndex returns the table that the range of an index spans, or nil.
func (p *plan) tableByIndex(a *access, index ir.Value) *table {
	entries := int64(min(p.upperBound(index), maxTableEntries))*int64(a.scale)/a.size + 1
	if !p.holdsTable(a, entries) {
		return nil
	}
	return &table{entries, analysis.Dereferenceable(p.Func, a.base) >= uint64(entries*a.size)}
}

// tableOfObject returns the table that is all of a global or a local array, or nil. No valid index leaves that.
func (p *plan) tableOfObject(a *access, object analysis.Address) *table {
	isWhole := p.Op(object.Base).IsOneOf(ir.Symbol, ir.Alloca) && object.Index == ir.None
	bytes := int64(min(analysis.Dereferenceable(p.Func, object.Base), 1<<30))
	if !isWhole || object.Offset%a.size != 0 || !p.holdsTable(a, bytes/a.size) {
		return nil
	}
	return &table{bytes / a.size, true}
}

// upperBound returns the most that an unsigned integer of the plan or of the source can be.
func (p *plan) upperBound(v ir.Value) uint64 {
	most := analysis.KnownBits(p.Func, v).Max()
	switch op := p.Op(v); {
	case p.is(v, cycling):
		return uint64(p.node(v).period - 1)
	case op == ir.ZExt || op == ir.Trunc:
		return min(most, p.upperBound(p.Arg(v, 0)))
	case op == ir.UMin && p.Op(p.Arg(v, 1)) == ir.Const:
		return min(most, p.At(p.Arg(v, 1)).Aux)
	case op == ir.URem && p.Op(p.Arg(v, 1)) == ir.Const:
		return min(most, p.At(p.Arg(v, 1)).Aux-1)
	}
	return most
}

// requireOneUnit checks that some bytes from the base of a load lie in one unit of protection. It reports false if that
// would not make them readable.
func (p *plan) requireOneUnit(a *access, bytes int64) bool {
	unit := int64(p.protectedBytes())
	if bytes > unit || !p.isUnmasked(a) {
		return false
	}
	p.require(p.CmpInt(ir.ULE, p.ApplyInt(ir.And, p.asInteger(a.base), unit-1), unit-bytes))
	return true
}

// hasLargeTable reports whether some table takes so many shuffles that a gather could be faster.
func (p *plan) hasLargeTable() bool {
	const fewRegisters = 2
	return slices.ContainsFunc(p.accesses, func(a *access) bool {
		return a.table != nil && 8*a.size*a.table.entries > fewRegisters*int64(p.target.Info().VectorBits)
	})
}

// looksUp reports whether a load picks its lanes from a table.
func (w *widener) looksUp(a *access) bool {
	return a.table != nil && w.variant&byGathers == 0 && !w.shape.IsScalable()
}

// loadFromTable widens such a load. Its lanes that are off hold any value.
func (w *widener) loadFromTable(a *access) ir.Value {
	here := w.Block
	// No store of the loop changes the table, so it is loaded ahead of the stage if no exit can come first.
	if w.inside != ir.NoBlock && (a.table.isReadable || a.exitsBefore == 0) {
		w.Block = w.home
	}
	t := ir.Vector(int(a.table.entries), ir.Int(8*int(a.size)))
	entries := w.Load(t, w.outside(a.base), 1)
	w.Block = here
	return w.reinterpret(w.p.Type(a.value), w.lookUp(entries, w.vector(w.p.Arg(a.value, 0))))
}

// lookUp picks lanes of a vector by a vector of their numbers.
func (w *widener) lookUp(entries, indices ir.Value) ir.Value {
	n, lanes := w.Type(entries).Lanes(), w.Type(indices).Lanes()
	if n == 1 || w.Op(indices).IsConst() {
		return w.ShuffleBy(entries, ir.None, lanes, func(i int) int {
			index, _ := w.Uint(w.ConstLane(indices, i))
			return int(index % uint64(n))
		})
	}
	if !ir.IsPow2(n) {
		entries = w.ShuffleBy(entries, ir.None, ir.CeilPow2(n), func(i int) int { return min(i, n) })
	}
	return w.Make(ir.Lookup, w.Type(indices), entries, indices)
}
