package slp

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// maxPassed bounds the accesses that one moves past.
const maxPassed = 256

// mustPrecede reports whether two accesses of a block have to keep their order.
func (z *Vectorizer) mustPrecede(earlier, later *access) bool {
	switch {
	case earlier.isWall || later.isWall:
		return true
	case !earlier.isStore && !later.isStore:
		return false
	case earlier.origin == later.origin && earlier.size > 0 && later.size > 0:
		distance := ir.SignExtend(uint64(later.offset-earlier.offset), z.Type(later.origin.base).ElemBits())
		return distance < earlier.size && distance > -later.size
	}
	if !z.hasAliases {
		z.aliases.Compute(z.Func)
		z.hasAliases = true
	}
	x, y := analysis.Locate(z.Func, earlier.value), analysis.Locate(z.Func, later.value)
	if later.isStore { // it may give the memory a new type, so the tags say nothing
		x.Tag, y.Tag = 0, 0
	}
	return z.aliases.MayAlias(&x, &y)
}

// canMove reports whether an access may be made at another point of its block.
func (z *Vectorizer) canMove(a *access, to point) bool {
	all := z.surveyOf(to.block).accesses
	for i := a.number + 1; i < len(all) && all[i].index < to.index; i++ {
		if i-a.number > maxPassed || z.mustPrecede(a, &all[i]) {
			return false
		}
	}
	for i := a.number - 1; i >= 0 && all[i].index >= to.index; i-- {
		if a.number-i > maxPassed || z.mustPrecede(&all[i], a) {
			return false
		}
	}
	return true
}

func (z *Vectorizer) canMoveAll(accesses []*access, to point) bool {
	return !slices.ContainsFunc(accesses, func(a *access) bool { return !z.canMove(a, to) })
}

// canSink reports whether the stores of a root may be made at its point. Each load has been checked against the old
// places of the stores, but one that moves up may yet meet a store that moves down.
func (g *graph) canSink(r *root) bool {
	for _, v := range r.lanes {
		store := g.accessOf(v)
		if !g.canMove(store, r.at) {
			return false
		}
		for _, n := range g.nodes {
			if n.kind != loaded || n.at.block != r.at.block || n.at.index > r.at.index {
				continue
			}
			readsIt := func(load *access) bool { return load.index > store.index && g.mustPrecede(store, load) }
			if slices.ContainsFunc(n.loads, readsIt) {
				return false
			}
		}
	}
	return true
}

// compareBases orders accesses so that those which differ only in their offsets are together.
func (z *Vectorizer) compareBases(a, b *access) int {
	if order := a.origin.compare(&b.origin); order != 0 {
		return order
	}
	return cmp.Or(
		cmp.Compare(z.At(a.value).Block, z.At(b.value).Block), cmp.Compare(a.stretch, b.stretch),
		cmp.Compare(z.DataType(a.value), z.DataType(b.value)))
}

func (z *Vectorizer) compareAddresses(a, b *access) int {
	if order := z.compareBases(a, b); order != 0 {
		return order
	}
	return cmp.Compare(a.offset, b.offset)
}

// runs returns the lists of two or more loads, or stores, of a block that are adjacent in memory.
func (z *Vectorizer) runs(b ir.Block, op ir.Op) (runs [][]*access) {
	var left []*access
	all := z.surveyOf(b).accesses
	for i := range all {
		if a := &all[i]; !a.isWall && z.Op(a.value) == op && isElement(z.DataType(a.value)) {
			left = append(left, a)
		}
	}
	slices.SortStableFunc(left, z.compareAddresses)
	// Each round takes the first access to each place, and leaves its repetitions to the next.
	const rounds = 8
	for range rounds {
		var run, repeated []*access
		for _, a := range left {
			switch last := len(run) - 1; {
			case last >= 0 && z.compareAddresses(run[last], a) == 0:
				repeated = append(repeated, a)
			case last >= 0 && z.compareBases(run[last], a) == 0 && a.offset-run[last].offset == a.size:
				run = append(run, a)
			case last > 0:
				runs, run = append(runs, run), []*access{a}
			default:
				run = append(run[:0], a)
			}
		}
		if len(run) > 1 {
			runs = append(runs, run)
		}
		left = repeated
	}
	return runs
}

func valuesOf(accesses []*access) []ir.Value {
	values := make([]ir.Value, len(accesses))
	for i, a := range accesses {
		values[i] = a.value
	}
	return values
}

// alignmentAt returns what some accesses tell of the alignment at an offset from their base.
func (z *Vectorizer) alignmentAt(accesses []*access, offset int64) int {
	best := 1
	for _, a := range accesses {
		known := int64(z.At(a.value).Align()) | (a.offset - offset)
		best = max(best, int(known&-known))
	}
	return best
}

// commonTag returns the alias tag that is true of some accesses together.
func (z *Vectorizer) commonTag(accesses []*access) ir.AliasTag {
	tag := z.At(accesses[0].value).Access().Tag
	if slices.ContainsFunc(accesses, func(a *access) bool { return z.At(a.value).Access().Tag != tag }) {
		return 0
	}
	return tag
}
