package opt

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// MergeAccesses makes one wide access of the narrow ones that read or write a number piece by piece, in either byte
// order (mergeload.go and mergestore.go). It reports whether there was one.
//
//	x := uint16(b[0]) | uint16(b[1])<<8     =>     x := load16(b)
//	b[0], b[1] = byte(x>>8), byte(x)        =>     store16(b, bswap(x))
func (o *Optimizer) MergeAccesses() (changed bool) {
	m := merger{Optimizer: o, before: map[ir.Value][]ir.Value{}}
	for b := range ir.Block(len(o.Blocks)) {
		m.mergeLoads(b)
		m.mergeStores(b)
		if len(m.before) > 0 {
			m.placeNew(b)
			changed = true
		}
	}
	if changed {
		o.Sweep()
	}
	return changed
}

// merger merges the accesses of one block at a time.
type merger struct {
	*Optimizer
	before map[ir.Value][]ir.Value // the new instructions, by the old one that they are to precede
}

// Bounds on a number that is merged, and on the instructions between its first and its last access.
const (
	maxMergedBits = 64
	maxMergeSpan  = 128
)

// piece is a narrow load or store of some bits of a number.
type piece struct {
	access ir.Value
	analysis.Address
	shift, bits int // where in the number it lies
}

// isMergeable reports whether an access is a plain one of an integer that could be a piece.
func (m *merger) isMergeable(access ir.Value) bool {
	t := m.DataType(access)
	isPlain := m.At(access).Flags&(ir.Volatile|ir.NonTemporal) == 0
	return isPlain && (t == ir.I8 || t == ir.I16 || t == ir.I32)
}

func (m *merger) pieceOf(access ir.Value, shift int) piece {
	return piece{access, analysis.Decompose(m.Func, m.Arg(access, 0)), shift, m.DataType(access).Bits()}
}

// wideAccess is what some pieces make together.
type wideAccess struct {
	lowest  piece // by address
	t       ir.Type
	shift   int
	swapped bool // the bytes are in big-endian order
	access  ir.Access
}

// join returns the access that does the work of some pieces, if they lie side by side both in memory and in the number.
func (m *merger) join(pieces []piece) (w wideAccess, ok bool) {
	slices.SortFunc(pieces, func(a, b piece) int { return cmp.Compare(a.Offset, b.Offset) })
	w.lowest, w.access = pieces[0], m.At(pieces[0].access).Access()
	bits, ascends, descends := 0, true, true
	for _, p := range pieces {
		if !p.SameTerms(w.lowest.Address) || p.Offset-w.lowest.Offset != int64(bits/8) {
			return w, false
		}
		ascends = ascends && p.shift == w.lowest.shift+bits
		descends = descends && p.shift == w.lowest.shift-bits && p.bits == 8
		bits += p.bits
		if m.At(p.access).Access().Tag != w.access.Tag {
			w.access.Tag = 0
		}
	}
	if len(pieces) < 2 || bits > maxMergedBits || !ir.IsPow2(bits) || !ascends && !descends {
		return w, false
	}
	w.t, w.swapped = ir.Int(bits), descends
	w.shift = min(w.lowest.shift, pieces[len(pieces)-1].shift)
	isAligned := m.At(w.lowest.access).Align() >= bits/8
	return w, isAligned || !m.target.Info().SplitsUnaligned
}

// inserting returns a builder whose instructions placeNew will put just before an old one.
func (m *merger) inserting(old ir.Value) *ir.Builder {
	builder := &ir.Builder{Func: m.Func, Pos: m.At(old).Pos}
	builder.Place = func(v ir.Value) ir.Value {
		m.before[old] = append(m.before[old], v)
		return v
	}
	return builder
}

func (m *merger) placeNew(b ir.Block) {
	m.taken = m.Take(b, m.taken)
	for _, old := range m.taken {
		for _, v := range m.before[old] {
			m.Append(b, v)
		}
		m.Append(b, old)
	}
	m.before = map[ir.Value][]ir.Value{}
}
