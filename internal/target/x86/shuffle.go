package x86

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// shuffle says where each byte of a register comes from. Working on bytes makes shuffles of all types one problem.
//
//	shufflevector <4 x i32> %x, %y, <0, 4, undef, 1>   =>   x0 x1 x2 x3  y0 y1 y2 y3  ? ? ? ?  x4 x5 x6 x7
//
// One instruction does it if one matches (shuffle_match.go). Otherwise it is taken apart into simpler shuffles
// (shuffle_split.go), each of which is lowered in the same way.
//
// Most instructions move bytes only within each 16 bytes of a register. These files call such 16 bytes a block, which
// is Intel's "128-bit lane". As in Intel's names, a word is 2 bytes, a doubleword 4 and a quadword 8.
type shuffle struct {
	size    int // 16, 32 or 64
	mask    [64]byteIndex
	sources []ir.Value // of at most size bytes; shared, so never changed
}

const blockBytes = 16

// blockStart returns the offset of the block that holds a byte.
func blockStart(offset int) int { return offset &^ (blockBytes - 1) }

// byteIndex names a byte of a source: 64 times the number of the source, plus the offset in it.
type byteIndex int16

// The indices that name no byte of a source.
const (
	anyByte  byteIndex = -1
	zeroByte byteIndex = -2
)

func indexOf(source, offset int) byteIndex { return byteIndex(source<<6 | offset) }

func (b byteIndex) hasSource() bool { return b >= 0 }
func (b byteIndex) source() int     { return int(b >> 6) }
func (b byteIndex) offset() int     { return int(b & 63) }

// laneStart returns the first byte of the lane, of some size, that holds b.
func (b byteIndex) laneStart(size int) byteIndex { return b &^ byteIndex(size-1) }

func (b byteIndex) plus(bytes int) byteIndex { return b + byteIndex(bytes) }

// bytes returns the part of the mask that is in use.
func (sh *shuffle) bytes() []byteIndex { return sh.mask[:sh.size] }

// typeOf returns the type of the result as integer lanes of a size.
func (sh *shuffle) typeOf(lane int) ir.Type { return ir.Vector(sh.size/lane, ir.Int(8*lane)) }

// newShuffle returns the shuffle whose byte i is from(i).
func newShuffle(size int, from func(i int) byteIndex, sources ...ir.Value) *shuffle {
	sh := &shuffle{size: size, sources: sources}
	for i := range size {
		sh.mask[i] = from(i)
	}
	return sh
}

// blankShuffle returns a shuffle whose bytes may be anything, for the caller to fill in.
func blankShuffle(size int, sources ...ir.Value) *shuffle {
	return newShuffle(size, func(int) byteIndex { return anyByte }, sources...)
}

// lanes returns the index of the first byte of each lane of a size, if the shuffle moves such lanes whole.
func (sh *shuffle) lanes(size int) ([]byteIndex, bool) {
	starts := make([]byteIndex, sh.size/size)
	for i := range starts {
		start := anyByte
		for place, b := range sh.mask[i*size:][:size] {
			if b == anyByte {
				continue
			}
			if b.hasSource() {
				if b.offset()%size != place {
					return nil, false
				}
				b = b.laneStart(size)
			}
			if start != anyByte && b != start {
				return nil, false
			}
			start = b
		}
		starts[i] = start
	}
	return starts, true
}

// laneSize returns the size of the widest lanes, up to a block, that the shuffle moves whole.
func (sh *shuffle) laneSize() int {
	for size := blockBytes; size > 1; size /= 2 {
		if _, whole := sh.lanes(size); whole {
			return size
		}
	}
	return 1
}

// staysWithin reports whether no byte leaves its group of some bytes.
func (sh *shuffle) staysWithin(group int) bool {
	for i, b := range sh.bytes() {
		if b.hasSource() && b.offset()/group != i/group {
			return false
		}
	}
	return true
}

// isBlend reports whether every byte stays in its place, so that the shuffle only chooses among its sources.
func (sh *shuffle) isBlend() bool { return sh.staysWithin(1) }

func (sh *shuffle) hasZeros() bool { return slices.Contains(sh.bytes(), zeroByte) }

// only returns the shuffle with the bytes that keep accepts, and a filler for the rest.
func (sh *shuffle) only(filler byteIndex, keep func(i int, b byteIndex) bool) *shuffle {
	return newShuffle(sh.size, func(i int) byteIndex {
		if b := sh.mask[i]; b == anyByte || keep(i, b) {
			return b
		}
		return filler
	}, sh.sources...)
}

// normalize numbers the distinct sources in the order of their use, and drops those without one.
func (l lowering) normalize(sh *shuffle) {
	var used []ir.Value
	source, first := -1, anyByte // the last byte's source, and the new index of that one's first byte
	for i, b := range sh.bytes() {
		if !b.hasSource() {
			continue
		}
		if b.source() != source {
			source = b.source()
			switch x, offset := l.origin(sh.sources[source], 0, sh.size); {
			case l.Op(x) == ir.Undef:
				first = anyByte
			case l.IsZero(x):
				first = zeroByte
			default:
				if !slices.Contains(used, x) {
					used = append(used, x)
				}
				first = indexOf(slices.Index(used, x), offset)
			}
		}
		sh.mask[i] = first
		if first.hasSource() {
			sh.mask[i] = first.plus(b.offset())
		}
	}
	sh.sources = used
}

// origin follows a byte back through changes of type, and into the register that a short vector is part of.
func (l lowering) origin(x ir.Value, offset, size int) (ir.Value, int) {
	for {
		in := l.At(x)
		if !in.Op.IsOneOf(ir.Bitcast, ir.Subvector) && !isView(in) {
			return x, offset
		}
		from := l.Type(l.Arg(x, 0))
		class := l.t.ClassOf(from)
		inVectorRegister := class != gpr && class != masks && l.t.Holds(from)
		// To look into a register of several blocks might turn a shuffle within blocks into one across them.
		addsBlocks := in.Op != ir.Bitcast && from.Bytes() > blockBytes
		if !inVectorRegister || addsBlocks || from.Bytes() > size {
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
	if splat := l.broadcastLoadedLane(v); splat != ir.None {
		return splat
	}
	x, y := l.Args2(v)
	sourceLanes, laneBytes := l.Type(x).Lanes(), t.Elem().Bytes()
	sh := newShuffle(vectorSize(l.Func, v), func(i int) byteIndex {
		if i >= t.Bytes() || mask[i/laneBytes] < 0 {
			return anyByte
		}
		lane := int(mask[i/laneBytes])
		return indexOf(lane/sourceLanes, lane%sourceLanes*laneBytes+i%laneBytes)
	}, x, y)
	return l.view(t, l.permute(sh))
}

// broadcastLoadedLane lets a broadcast read its one lane from memory, which takes no shuffle unit. Or it returns None.
//
//	shuffle(load p, <2, 2, 2, 2>)   =>   splat(extract(load p, 2))
func (l lowering) broadcastLoadedLane(v ir.Value) ir.Value {
	t, mask := l.Type(v), l.Mask(v)
	lane := slices.Max(mask)
	isSplat := lane >= 0 && !slices.ContainsFunc(mask, func(other int32) bool { return other >= 0 && other != lane })
	hasBroadcast := l.t.has(avx2) || l.t.has(avx) && t.Elem().Bytes() >= 4
	if !isSplat || !hasBroadcast {
		return ir.None
	}
	sourceLanes := l.Type(l.Arg(v, 0)).Lanes()
	source := l.Arg(v, int(lane)/sourceLanes)
	if l.Op(source) != ir.Load {
		return ir.None
	}
	return l.Splat(t, l.Extract(source, int(lane)%sourceLanes))
}

// permute returns a register with the shuffle's bytes. Its type is arbitrary, and may be shorter.
func (l lowering) permute(sh *shuffle) ir.Value {
	l.normalize(sh)
	switch {
	case len(sh.sources) == 0 && sh.hasZeros():
		return l.Zero(sh.typeOf(4))
	case len(sh.sources) == 0:
		return l.Undef(sh.typeOf(4))
	case len(sh.sources) > 2:
		return l.permuteThenBlend(sh)
	}
	if with := l.firstOf(sh, lowering.permuteLowHalf, lowering.matchOne); with != ir.None {
		return with
	}
	return l.split(sh)
}

// shuffleRule does a shuffle, or returns None if it does not suit it.
type shuffleRule func(lowering, *shuffle) ir.Value

// firstOf returns the result of the first rule that suits a shuffle, or None.
func (l lowering) firstOf(sh *shuffle, rules ...shuffleRule) ir.Value {
	for _, rule := range rules {
		if with := rule(l, sh); with != ir.None {
			return with
		}
	}
	return ir.None
}

// permuteResult does the second of two steps: a shuffle whose one source is the result of the first.
func (l lowering) permuteResult(first, second *shuffle) ir.Value {
	second.sources = []ir.Value{l.permute(first)}
	return l.permute(second)
}
