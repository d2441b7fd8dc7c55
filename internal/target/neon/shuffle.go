package neon

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// permutation says which lane of two registers each lane of a result is, or -1 for any.
type permutation struct {
	picks   []int
	lane    int // bytes
	sources [2]ir.Value
}

// coarser returns the same permutation in lanes of twice the size, if it moves such lanes whole.
func (p permutation) coarser() (permutation, bool) {
	wide := permutation{nil, 2 * p.lane, p.sources}
	for i := 0; i < len(p.picks); i += 2 {
		low, high := p.picks[i], p.picks[i+1]
		if low >= 0 && low%2 != 0 || high >= 0 && high%2 != 1 || low >= 0 && high >= 0 && high != low+1 {
			return p, false
		}
		wide.picks = append(wide.picks, max(low, high)>>1)
	}
	return wide, len(wide.picks) > 1
}

// fits reports whether each lane is the one that want names, of x followed by y. Each is a source's number.
func (p permutation) fits(x, y int, want func(i int) int) bool {
	n := len(p.picks)
	for i, pick := range p.picks {
		if own := want(i); pick >= 0 && pick != [...]int{x, y}[own/n]*n+own%n {
			return false
		}
	}
	return true
}

func (l lowering) shuffle(v ir.Value) ir.Value {
	t, mask := l.Type(v), l.Mask(v)
	x, y := l.Args2(v)
	if with := l.byHalves(v); with != ir.None {
		return with
	}
	from, lane := l.Type(x), t.Elem().Bytes()
	p := permutation{slices.Repeat([]int{-1}, max(8, t.Bytes(), from.Bytes())/lane), lane, [2]ir.Value{x, y}}
	for i, m := range mask {
		if source := int(m) / from.Lanes(); m >= 0 && l.Op(p.sources[source]) != ir.Undef {
			if x == y {
				source = 0
			}
			p.picks[i] = source*len(p.picks) + int(m)%from.Lanes()
		}
	}
	if slices.Max(p.picks) < 0 {
		return l.Undef(t)
	}
	grains := []permutation{p}
	for wide, ok := p.coarser(); ok; wide, ok = wide.coarser() {
		grains = append(grains, wide)
	}
	for _, rule := range [...]func(permutation) ir.Value{l.inOneStep, l.inTwoSteps} {
		for _, q := range slices.Backward(grains) {
			if with := rule(q); with != ir.None {
				return l.view(t, with)
			}
		}
	}
	return l.view(t, l.byTable(p))
}

// byHalves returns a shuffle that takes an upper half or joins two halves as such, or None. An instruction that widens
// or narrows can then do that too.
func (l lowering) byHalves(v ir.Value) ir.Value {
	t, mask := l.Type(v), l.Mask(v)
	x, y := l.Args2(v)
	countsFrom := func(first int) bool {
		for i, pick := range mask {
			if int(pick) != first+i {
				return false
			}
		}
		return true
	}
	switch from := l.Type(x); {
	case l.HalfRegisters:
	case t.Bytes() == 8 && from.Bytes() == 16 && countsFrom(t.Lanes()):
		return l.Subvector(x, t.Lanes(), t.Lanes())
	case t.Bytes() == 16 && from.Bytes() == 8 && countsFrom(0):
		return l.Concat(x, y)
	}
	return ir.None
}

func (p permutation) vectorType() ir.Type { return ir.Vector(len(p.picks), ir.Int(8*p.lane)) }

func (l lowering) step(p permutation, op Op, imm int, sources ...int) ir.Value {
	var args []ir.Value
	for _, source := range sources {
		args = append(args, l.view(p.vectorType(), p.sources[source]))
	}
	return l.machine(op, p.vectorType(), imm, args...)
}

func (l lowering) inOneStep(p permutation) ir.Value {
	n, t := len(p.picks), p.vectorType()
	at := slices.IndexFunc(p.picks, func(pick int) bool { return pick >= 0 })
	own, first := p.picks[at]/n, p.picks[at]%n
	switch {
	case p.fits(own, own, func(i int) int { return i }):
		return p.sources[own]
	case p.fits(own, own, func(int) int { return first }) && l.Has(DupLane, t):
		return l.step(p, DupLane, first, own)
	}
	for group, op := range reversals {
		if op != None && group > p.lane && p.fits(own, own, func(i int) int { return i ^ (group/p.lane - 1) }) {
			return l.step(p, op, 0, own)
		}
	}
	for _, pair := range [...][2]int{{own, own}, {0, 1}, {1, 0}} {
		x, y := pair[0], pair[1]
		for half := range 2 {
			for weave, want := range [...]func(i int) int{
				Zip:       func(i int) int { return i%2*n + half*n/2 + i/2 },
				Unzip:     func(i int) int { return 2*i + half },
				Transpose: func(i int) int { return i%2*n + i&^1 + half },
			} {
				if op := weaves[weave][half]; p.fits(x, y, want) && l.Has(op, t) {
					return l.step(p, op, 0, x, y)
				}
			}
		}
		if skip := (first - at + n) % n; skip > 0 && p.fits(x, y, func(i int) int { return i + skip }) {
			return l.step(p, Ext, skip*p.lane, x, y)
		}
	}
	return l.byInserts(p, 1)
}

// byInserts changes at most some lanes of a source, or returns None.
func (l lowering) byInserts(p permutation, most int) ir.Value {
	n, t := len(p.picks), p.vectorType()
	for base := 0; base < 2 && l.Has(InsLane, t); base++ {
		var moved []int
		for i, pick := range p.picks {
			if pick >= 0 && pick != base*n+i {
				moved = append(moved, i)
			}
		}
		if len(moved) > most || l.Op(p.sources[base]) == ir.Undef {
			continue
		}
		x := l.view(t, p.sources[base])
		for _, i := range moved {
			x = l.machine(InsLane, t, i<<4|p.picks[i]%n, x, l.view(t, p.sources[p.picks[i]/n]))
		}
		return x
	}
	return ir.None
}

func (l lowering) inTwoSteps(p permutation) ir.Value {
	n, t := len(p.picks), p.vectorType()
	for source := 0; source < 2 && t.Bytes() == 16 && p.lane < 8; source++ {
		if p.fits(source, source, func(i int) int { return n - 1 - i }) {
			x := l.step(p, Rev64, 0, source)
			return l.machine(Ext, t, 8, x, x)
		}
	}
	if with := l.byInserts(p, 2); with != ir.None {
		return with
	}
	if p.isBlend() {
		mask := l.ConstLanes(t, func(i int) uint64 { return uint64(-(p.picks[i] / n)) })
		return l.machine(Bit, t, 0, l.view(t, p.sources[0]), l.view(t, p.sources[1]), mask)
	}
	return ir.None
}

func (p permutation) isBlend() bool {
	for i, pick := range p.picks {
		if pick >= 0 && pick%len(p.picks) != i {
			return false
		}
	}
	return true
}

// byTable looks each byte up in the first source, and then in the second.
func (l lowering) byTable(p permutation) ir.Value {
	table, size := ir.Vector(16, ir.I8), len(p.picks)*p.lane
	tables := []ir.Value{l.view(table, p.sources[0]), l.view(table, p.sources[1])}
	if size == 8 && slices.Max(p.picks) >= len(p.picks) {
		tables = []ir.Value{l.Concat(l.view(table.Halved(), p.sources[0]), l.view(table.Halved(), p.sources[1]))}
	}
	var bytes func(first, n int) ir.Value
	bytes = func(first, n int) ir.Value {
		t := ir.Vector(n, ir.I8)
		if !l.Has(Tbl, t) {
			return l.Concat(bytes(first, n/2), bytes(first+n/2, n/2))
		}
		result := ir.None
		for source, x := range tables {
			used := false
			indices := l.ConstLanes(t, func(i int) uint64 {
				pick := p.picks[(first+i)/p.lane]
				if at := pick*p.lane + (first+i)%p.lane; pick >= 0 && at/16 == source {
					used = true
					return uint64(at % 16)
				}
				return 0xFF
			})
			if used && result == ir.None {
				result = l.machine(Tbl, t, 0, x, indices)
			} else if used {
				result = l.machine(Tbx, t, 0, result, x, indices)
			}
		}
		if result == ir.None {
			return l.Undef(t)
		}
		return result
	}
	return bytes(0, size)
}
