package vectorize

import (
	"cmp"
	"math"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// pattern is how the addresses of the lanes relate, which decides the instructions of an access.
type pattern uint8

const (
	indexed  pattern = iota // x[index[i]]: a gather or a scatter
	uniform                 // x[0]: one scalar access for all lanes
	adjacent                // x[i], x[-i] or x[2*i+1]: a field of consecutive records; see group
	strided                 // x[n*i]: a gather or a scatter whose indices are invariant
	packed                  // x[n++] under a mask: an expanding load or a compressing store; see findCursor
	guarded                 // x[0] under a mask: one scalar load, if any lane needs it
	windowed                // x[i/2]: one load and a shuffle; see window
	bitwise                 // bit i of x: a mask; see bitmap.go
)

// group is accesses to the fields of one record, which become one wide access and shuffles.
// A plain x[i] is a group of one field.
//
//	re := z[2*i]       =>     pairs := z[2*i:]      // twice the lanes
//	im := z[2*i+1]            re, im := even(pairs), odd(pairs)
type group struct {
	offset int64     // of the first field, which is accessed
	fields []*access // nil for a gap
	all    []*access // those that are live
}

// The most fields that a record may have, and the most if half of them or more are left alone. Wider ones are gathered.
const (
	maxFields       = 8
	maxSparseFields = 4
)

func (g *group) hasGaps() bool { return slices.Contains(g.fields, nil) }

// trailingGap returns how many fields at the end of the record are not accessed.
func (g *group) trailingGap() (n int) {
	for g.fields[len(g.fields)-1-n] == nil {
		n++
	}
	return n
}

// align returns the alignment that every field has.
func (g *group) align() int {
	return slices.MinFunc(g.all, func(a, b *access) int { return a.align - b.align }).align
}

// dissolve turns the members of a group into accesses that each stay in their own place.
func (g *group) dissolve() {
	for _, a := range g.all {
		a.pattern, a.group = strided, nil
	}
}

// isScattered reports whether an access takes a gather or a scatter.
func (a *access) isScattered() bool { return a.isScatteredInSource() && a.table == nil && !a.isSerial }

// isScatteredInSource reports whether each lane of an access has an address of its own.
func (a *access) isScatteredInSource() bool { return a.pattern == indexed || a.pattern == strided }

// indexExtension returns how the index of an indexed access becomes as wide as an address.
func (a *access) indexExtension() ir.Op {
	if a.table != nil {
		return ir.ZExt
	}
	return ir.SExt
}

// stepsByRecord reports whether the addresses of an access are those of one field in an array of small records.
func (a *access) stepsByRecord() bool {
	s := a.stream
	return s.constant && s.stride != 0 && s.stride%a.size == 0 && s.distance() <= maxFields*a.size
}

func (p *plan) classifyAccesses() {
	for _, a := range p.accesses {
		p.Pos = p.At(a.source).Pos
		p.dropMask(a)
		switch s := a.stream; {
		case a.pattern == packed:
			p.note("compressed or expanded elements")
		case a.pattern == bitwise:
		case s == nil:
			p.classifyIrregular(a)
		case a.isSerial:
			a.pattern = strided
		case s.constant && s.stride == 0 && p.isUnmasked(a):
			a.pattern, p.node(a.value).varies = uniform, false
		case s.constant && s.stride == 0 && !a.isStore:
			a.pattern = guarded
		case a.stepsByRecord():
			a.pattern = adjacent
		default:
			a.pattern = strided
			p.note("strided accesses")
		}
	}
	p.formGroups()
}

// classifyIrregular finds the pattern of an access whose addresses are not evenly spaced.
func (p *plan) classifyIrregular(a *access) {
	if a.isSerial {
		p.findIndex(a)
		return
	}
	hasWindow := p.findWindow(a)
	if hasWindow {
		p.note("elements at a quotient of a counter, as a load and a shuffle")
		return
	}
	p.findIndex(a)
	p.findTable(a)
	if a.table != nil {
		p.note("lookups in a small table")
	} else {
		p.note("gathers or scatters")
	}
}

// dropMask lets a load run in all lanes if it cannot fault, or if every iteration accesses that place anyway.
func (p *plan) dropMask(a *access) {
	if a.isStore || a.pattern == packed || p.isUnmasked(a) {
		return
	}
	always := slices.IndexFunc(p.accesses, func(b *access) bool {
		return p.samePlace(a, b) && p.isUnmasked(b) && b.exitsBefore <= a.exitsBefore
	})
	switch {
	case always >= 0:
		a.align = min(a.align, p.accesses[always].align)
		p.unmask(a)
	case a.safe && a.stream != nil:
		p.unmask(a)
	}
}

// findIndex restates an address as an invariant base and the narrowest index that will do.
func (p *plan) findIndex(a *access) {
	address := p.Arg(a.value, 0)
	t, element, offset := p.Type(address), address, int64(0)
	for p.Op(element) == ir.PtrAdd && p.Op(p.Arg(element, 1)) == ir.Const {
		n, _ := p.offsetFrom(element, p.Arg(element, 0))
		element, offset = p.Arg(element, 0), offset+n
	}
	var index ir.Value
	if in := *p.At(element); in.Op == ir.PtrAdd && in.Aux <= math.MaxUint8 && p.isInvariant(p.Arg(element, 0)) {
		index, a.base, a.scale = p.Arg(element, 1), p.Offset(p.Arg(element, 0), offset), uint8(in.Aux)
		a.limit = p.limitOf(a, index)
	} else {
		// The whole address is the index, from a base of zero.
		index, a.base, a.scale = p.Cast(ir.PtrToInt, t.AsInt(), address), p.Zero(t), 1
	}
	if p.fitsInt32(index) {
		index = p.Cast(ir.Trunc, ir.I32, index) // a gather extends the sign again
	}
	p.SetArg(a.value, 0, index)
}

// fitsInt32 reports whether an integer is the sign extension of its low 32 bits.
func (p *plan) fitsInt32(v ir.Value) bool {
	in := p.At(v)
	if in.Op == ir.ZExt && in.Has(ir.NonNeg) && p.Type(p.Arg(v, 0)) == ir.I32 {
		return true
	}
	return analysis.SignBits(p.Func, v) > in.Type.Bits()-32
}

// formGroups starts a group at the lowest access that has none, until every adjacent access is in one.
func (p *plan) formGroups() {
	sorted := slices.Clone(p.accesses)
	slices.SortStableFunc(sorted, func(a, b *access) int { return cmp.Compare(a.offset, b.offset) })
	isFree := func(a *access) bool { return a.pattern == adjacent && a.group == nil }
	for i, a := range sorted {
		if !isFree(a) {
			continue
		}
		g := &group{offset: a.offset, fields: make([]*access, a.stream.distance()/a.size)}
		for _, b := range sorted[i:] {
			field := (b.offset - a.offset) / a.size
			if isFree(b) && p.canJoin(a, b) && field < int64(len(g.fields)) && g.fields[field] == nil {
				b.group, g.fields[field], g.all = g, b, append(g.all, b)
			}
		}
		if len(g.fields) > maxSparseFields && 2*len(g.all) <= len(g.fields) {
			g.dissolve()
			p.note("strided accesses")
			continue
		}
		if len(g.fields) > 1 {
			p.note("interleaved fields")
		}
		// The gap after a record is sure to be mapped only if a later iteration goes on past it.
		nextLiesBeyond := a.stream.stride > 0 && len(p.exits) == 0
		if !a.isStore && g.trailingGap() > 0 && !nextLiesBeyond {
			g.dissolve()
		}
	}
}

// canJoin reports whether two accesses are alike but for the field.
func (p *plan) canJoin(a, b *access) bool {
	sameRecords := a.stream == b.stream && (b.offset-a.offset)%a.size == 0
	sameKind := a.isStore == b.isStore && p.DataType(a.source) == p.DataType(b.source)
	sameLanes := a.exitsBefore == b.exitsBefore && p.accessMask(a) == p.accessMask(b)
	return sameRecords && sameKind && sameLanes
}

// position returns where in the body an access happens: a group loads at its first member and stores at its last.
func (p *plan) position(a *access) int {
	at := p.node(a.value).at
	if a.group == nil {
		return at
	}
	for _, b := range a.group.all {
		if a.isStore {
			at = max(at, p.node(b.value).at)
		} else {
			at = min(at, p.node(b.value).at)
		}
	}
	return at
}

// readsGaps reports whether a group's plain load goes on past its last field. A stage of whole vectors must then leave
// an iteration undone, whose record lies beyond that gap.
func (p *plan) readsGaps() bool {
	return slices.ContainsFunc(p.accesses, func(a *access) bool {
		return !a.isStore && a.group != nil && a.group.trailingGap() > 0
	})
}
