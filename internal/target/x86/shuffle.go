package x86

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// shuffle says where each byte of a register comes from. One instruction does it if one matches
// (shuffle_match.go); otherwise it is taken apart into simpler shuffles (shuffle_split.go).
type shuffle struct {
	size    int // 16, 32 or 64
	picks   [64]pick
	sources []ir.Value // of at most size bytes; shared, so never changed
}

// pick is 64 times the number of a source plus the number of one of its bytes, or one of these.
type pick int16

const (
	anyByte  pick = -1
	zeroByte pick = -2
)

func pickOf(source, offset int) pick { return pick(source<<6 | offset) }

func (p pick) source() int { return int(p >> 6) }
func (p pick) offset() int { return int(p & 63) }

func (sh *shuffle) bytes() []pick { return sh.picks[:sh.size] }

func (sh *shuffle) typeOf(lane int) ir.Type { return ir.Vector(sh.size/lane, ir.Int(8*lane)) }

// newShuffle returns the shuffle whose byte i is from(i).
func newShuffle(size int, from func(i int) pick, sources ...ir.Value) *shuffle {
	sh := &shuffle{size: size, sources: sources}
	for i := range size {
		sh.picks[i] = from(i)
	}
	return sh
}

// lanes returns the picks of the first bytes of lanes of a size, if the shuffle moves such lanes whole.
func (sh *shuffle) lanes(size int) ([]pick, bool) {
	firsts := make([]pick, sh.size/size)
	for i := range firsts {
		first := anyByte
		for j, p := range sh.picks[i*size:][:size] {
			if p >= 0 {
				if p.offset()%size != j {
					return nil, false
				}
				p -= pick(j)
			}
			if p != anyByte && first != anyByte && p != first {
				return nil, false
			}
			if p != anyByte {
				first = p
			}
		}
		firsts[i] = first
	}
	return firsts, true
}

// grain returns the size of the widest lanes, up to 16 bytes, that the shuffle moves whole.
func (sh *shuffle) grain() int {
	for size := 16; size > 1; size /= 2 {
		if _, ok := sh.lanes(size); ok {
			return size
		}
	}
	return 1
}

// staysWithin reports whether no byte leaves its group of some bytes.
func (sh *shuffle) staysWithin(group int) bool {
	for i, p := range sh.bytes() {
		if p >= 0 && p.offset()/group != i/group {
			return false
		}
	}
	return true
}

func (sh *shuffle) hasZeros() bool { return slices.Contains(sh.bytes(), zeroByte) }

// only returns the shuffle with the bytes that keep accepts, and a filler for the rest.
func (sh *shuffle) only(filler pick, keep func(i int, p pick) bool) *shuffle {
	return newShuffle(sh.size, func(i int) pick {
		if p := sh.picks[i]; p == anyByte || keep(i, p) {
			return p
		}
		return filler
	}, sh.sources...)
}

// normalize numbers the distinct sources in the order of their use, and drops those without one.
func (l lowering) normalize(sh *shuffle) {
	var used []ir.Value
	for i, p := range sh.bytes() {
		if p < 0 {
			continue
		}
		x, offset := l.origin(sh.sources[p.source()], p.offset(), sh.size)
		switch {
		case l.Op(x) == ir.Undef:
			sh.picks[i] = anyByte
		case l.IsZero(x):
			sh.picks[i] = zeroByte
		default:
			if !slices.Contains(used, x) {
				used = append(used, x)
			}
			sh.picks[i] = pickOf(slices.Index(used, x), offset)
		}
	}
	sh.sources = used
}

// origin follows a byte back through changes of type, and into the register that a short vector is part of.
func (l lowering) origin(x ir.Value, offset, size int) (ir.Value, int) {
	for {
		in := l.At(x)
		if in.Op != ir.Bitcast && in.Op != ir.Subvector && (in.Op != ir.Machine || mach.Opcode(in.Aux) != viewOp) {
			return x, offset
		}
		from := l.Type(l.Arg(x, 0))
		if c := l.t.ClassOf(from); c == gpr || c == masks || in.Op != ir.Bitcast && from.Bytes() > 16 || from.Bytes() > size || !l.t.Holds(from) {
			return x, offset
		}
		if in.Op == ir.Subvector {
			offset += int(in.Aux) * in.Type.Elem().Bytes()
		}
		x = l.Arg(x, 0)
	}
}

func (l lowering) lowerShuffle(v ir.Value) ir.Value {
	t, mask := l.Type(v), l.Mask(v)
	if t.IsBool() {
		return ir.None
	}
	x, y := l.Args2(v)
	n, lane := l.Type(x).Lanes(), t.Elem().Bytes()
	if first := slices.Max(mask); first >= 0 && l.Op(l.Arg(v, int(first)/n)) == ir.Load && l.t.has(avx) && (lane >= 4 || l.t.has(avx2)) &&
		!slices.ContainsFunc(mask, func(m int32) bool { return m >= 0 && m != first }) {
		return l.Splat(t, l.Extract(l.Arg(v, int(first)/n), int(first)%n))
	}
	sh := newShuffle(vectorSize(l.Func, v), func(i int) pick {
		if i >= t.Bytes() || mask[i/lane] < 0 {
			return anyByte
		}
		m := int(mask[i/lane])
		return pickOf(m/n, m%n*lane+i%lane)
	}, x, y)
	return l.view(t, l.permute(sh))
}

// permute returns a register with the shuffle's bytes. Its type is arbitrary, and may be shorter.
func (l lowering) permute(sh *shuffle) ir.Value {
	l.normalize(sh)
	if len(sh.sources) == 0 {
		if sh.hasZeros() {
			return l.Zero(sh.typeOf(4))
		}
		return l.Undef(sh.typeOf(4))
	}
	if len(sh.sources) > 2 {
		return l.permuteGroups(sh)
	}
	if half := sh.size / 2; half >= 16 && !slices.ContainsFunc(sh.picks[half:sh.size], func(p pick) bool { return p != anyByte }) {
		if with := l.permuteLowHalf(sh); with != ir.None {
			return with
		}
	}
	if with := l.matchOne(sh); with != ir.None {
		return with
	}
	return l.split(sh)
}
