package x86

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// split takes apart a shuffle of one or two sources that no instruction does. Each step is simpler in some way: it is
// shorter, or has fewer sources, wider lanes or no zeros, or it stays within blocks. So the recursion ends.
func (l lowering) split(sh *shuffle) ir.Value {
	inBlocks, laneSize, hasPshufb := sh.staysWithin(blockBytes), sh.laneSize(), l.t.offers(PSHUFB, sh.size)
	switch {
	case sh.size > l.t.integerBytes() && laneSize < 4: // AVX without AVX2 moves only floats in 32 bytes
		block := ir.Vector(4, ir.I32)
		return l.Concat(l.view(block, l.permuteHalf(sh, 0)), l.view(block, l.permuteHalf(sh, 1)))
	case sh.hasZeros() && (!inBlocks || !hasPshufb):
		return l.moveThenClear(sh)
	case !inBlocks:
		return l.splitAcrossBlocks(sh)
	case sh.isBlend() && !sh.hasZeros():
		return l.blendByMask(sh)
	}
	with := l.firstOf(sh, lowering.byPack, lowering.byDoubleShift, lowering.byShufps, lowering.blendThenPermute)
	switch {
	case with != ir.None:
		return with
	case len(sh.sources) == 2 && hasPshufb && (laneSize == 1 || sh.hasZeros()):
		return l.permuteThenOr(sh)
	case laneSize == 1:
		return l.bytesByWords(sh)
	case len(sh.sources) == 2:
		return l.permuteThenBlend(sh)
	}
	return l.wordsByHalves(sh)
}

// asBlend returns the shuffle that takes each byte from its own place, in the part that partOf names for it.
func (sh *shuffle) asBlend(partOf func(b byteIndex) int, parts ...ir.Value) *shuffle {
	return newShuffle(sh.size, func(i int) byteIndex {
		b := sh.mask[i]
		if !b.hasSource() {
			return b
		}
		return indexOf(partOf(b), i)
	}, parts...)
}

// moveThenClear leaves the zeros for last.
//
//	x2 0 x0 0   =>   a = x2 ? x0 ?;   a0 0 a2 0
func (l lowering) moveThenClear(sh *shuffle) ir.Value {
	moved := l.permute(sh.only(anyByte, func(_ int, b byteIndex) bool { return b.hasSource() }))
	return l.permute(sh.asBlend(func(byteIndex) int { return 0 }, moved))
}

// permuteThenBlend shuffles the first half of the sources and the second half apart, and blends the results.
//
//	y3 x0 y1 x2   =>   a = ? x0 ? x2;   b = y3 ? y1 ?;   b0 a1 b2 a3
func (l lowering) permuteThenBlend(sh *shuffle) ir.Value {
	return l.inTwoParts(sh, func(b byteIndex) int { return b.source() * 2 / len(sh.sources) })
}

// inTwoParts moves apart the bytes for which partOf gives 0 and those for which it gives 1, and blends the results.
func (l lowering) inTwoParts(sh *shuffle, partOf func(b byteIndex) int) ir.Value {
	part := func(n int) ir.Value {
		return l.permute(sh.only(anyByte, func(_ int, b byteIndex) bool { return b.hasSource() && partOf(b) == n }))
	}
	return l.permute(sh.asBlend(partOf, part(0), part(1)))
}

// permuteThenOr is permuteThenBlend by pshufb, which clears the other source's bytes at no cost.
//
//	y3 x0 y1 x2   =>   (0 x0 0 x2) | (y3 0 y1 0)
func (l lowering) permuteThenOr(sh *shuffle) ir.Value {
	part := func(source int) ir.Value {
		own := sh.only(zeroByte, func(_ int, b byteIndex) bool { return b.source() == source })
		return l.view(sh.typeOf(4), l.permute(own))
	}
	return l.Apply(ir.Or, part(0), part(1))
}

// blendThenPermute merges two sources that are needed at different offsets, and then has only one to shuffle.
//
//	y3 x0 y1 x2   =>   a = x0 y1 x2 y3;   a3 a0 a1 a2
func (l lowering) blendThenPermute(sh *shuffle) ir.Value {
	suitsPshufb := sh.laneSize() == 1 && l.t.has(ssse3) // two of which beat a blend of bytes
	if len(sh.sources) != 2 || sh.isBlend() || suitsPshufb {
		return ir.None
	}
	merged, rest := blankShuffle(sh.size, sh.sources...), *sh
	for i, b := range sh.bytes() {
		if !b.hasSource() {
			continue
		}
		if other := merged.mask[b.offset()]; other != anyByte && other != b {
			return ir.None
		}
		merged.mask[b.offset()], rest.mask[i] = b, indexOf(0, b.offset())
	}
	return l.permuteResult(merged, &rest)
}

// permuteHalf returns the low (0) or the high (1) half of the result, as a shuffle of the halves of the sources.
func (l lowering) permuteHalf(sh *shuffle, which int) ir.Value {
	half := sh.size / 2
	var halves []ir.Value
	for _, x := range sh.sources {
		if l.Type(x).Bytes() <= half {
			halves = append(halves, x, l.Undef(l.Type(x)))
		} else {
			low, high := l.Halves(x)
			halves = append(halves, low, high)
		}
	}
	return l.permute(newShuffle(half, func(i int) byteIndex {
		b := sh.mask[which*half+i]
		if !b.hasSource() {
			return b
		}
		return indexOf(2*b.source()+b.offset()/half, b.offset()%half)
	}, halves...))
}

// permuteLowHalf does a shuffle whose upper half is unused at half the size, if the sources' halves are cheap to get.
func (l lowering) permuteLowHalf(sh *shuffle) ir.Value {
	half := sh.size / 2
	isUsed := func(b byteIndex) bool { return b != anyByte }
	if half < blockBytes || slices.ContainsFunc(sh.mask[half:sh.size], isUsed) {
		return ir.None
	}
	readsLow := slices.ContainsFunc(sh.bytes(), func(b byteIndex) bool { return b.hasSource() && b.offset() < half })
	readsHigh := slices.ContainsFunc(sh.bytes(), func(b byteIndex) bool { return b.hasSource() && b.offset() >= half })
	// With AVX2 a wide shuffle may beat taking a high half out first. It does not where it would take two steps itself,
	// or where the halves are at hand.
	pays := !readsHigh || !l.t.has(avx2)
	if !pays && len(sh.sources) == 1 {
		hasNarrowLanes := sh.laneSize() < 4
		halvesAreFree := l.Op(sh.sources[0]).IsOneOf(ir.Load, ir.Concat)
		pays = hasNarrowLanes && !readsLow || !hasNarrowLanes && halvesAreFree
	}
	if !pays {
		return ir.None
	}
	return l.permuteHalf(sh, 0)
}

// regroup finds a shuffle of lanes of a size that brings each byte into its group, and the shuffle within groups that
// is then left to do. It returns nil if some group needs more lanes than it has room for.
func (sh *shuffle) regroup(size, group int) (first, rest *shuffle) {
	first, rest = blankShuffle(sh.size, sh.sources...), &shuffle{size: sh.size, mask: sh.mask}
	for start := 0; start < sh.size; start += group {
		needed := distinctLanes(sh.mask[start:][:group], size)
		if len(needed)*size > group {
			return nil, nil
		}
		for i := range size * len(needed) {
			first.mask[start+i] = needed[i/size].plus(i % size)
		}
		for i := start; i < start+group; i++ {
			if b := sh.mask[i]; b.hasSource() {
				rest.mask[i] = indexOf(0, start+size*slices.Index(needed, b.laneStart(size))+b.offset()%size)
			}
		}
	}
	return first, rest
}

// distinctLanes returns the starts of the lanes, of some size, that some bytes come from. They are in rising order.
func distinctLanes(bytes []byteIndex, size int) (starts []byteIndex) {
	for _, b := range bytes {
		if b.hasSource() && !slices.Contains(starts, b.laneStart(size)) {
			starts = append(starts, b.laneStart(size))
		}
	}
	slices.Sort(starts)
	return starts
}

// regroupThenPermute does a regrouping in one instruction and then the rest, or returns None.
func (l lowering) regroupThenPermute(sh *shuffle, size, group int) ir.Value {
	first, rest := sh.regroup(size, group)
	if first == nil {
		return ir.None
	}
	l.normalize(first)
	moved := l.matchOne(first)
	if moved == ir.None {
		return ir.None
	}
	rest.sources = []ir.Value{moved}
	return l.permute(rest)
}

// byPack takes the even or the odd bytes or words of two sources.
//
//	x0 x2 x4 x6 y0 y2 y4 y6   =>   packus(x & low halves, y & low halves)
func (l lowering) byPack(sh *shuffle) ir.Value {
	if sh.size > l.t.integerBytes() {
		return ir.None
	}
	for size := 1; size <= 2; size++ {
		for parity := range 2 {
			operands, ok := l.bind(sh, func(i int) (int, int) {
				lane := i % 8 / size
				return halfOfBlock(i), blockStart(i) + (2*lane+parity)*size + i%size
			})
			if ok {
				return l.packHalves(sh, operands, size, parity == 1)
			}
		}
	}
	return ir.None
}

// packHalves packs the low or the high halves, of some size, of the operands' lanes. A pack saturates, so each half is
// first extended over its whole lane, which brings it into range.
func (l lowering) packHalves(sh *shuffle, operands [2]ir.Value, size int, high bool) ir.Value {
	bits := int64(8 * size)
	signed := size == 2 && (high || !l.t.has(sse41)) // packusdw came with SSE4.1
	for i, x := range operands {
		x = l.view(sh.typeOf(2*size), x)
		switch {
		case signed:
			operands[i] = l.ApplyInt(ir.AShr, l.ApplyInt(ir.Shl, x, either(high, 0, bits)), bits)
		case high:
			operands[i] = l.ApplyInt(ir.LShr, x, bits)
		default:
			operands[i] = l.ApplyInt(ir.And, x, 1<<bits-1)
		}
	}
	return l.machine(either(signed, &PACKSS, &PACKUS).at(size), sh.typeOf(4), 0, operands[:]...)
}

// byDoubleShift stands in for palignr, which came with SSSE3.
//
//	x1 x2 x3 y0   =>   (x1 x2 x3 0) | (0 0 0 y0)
func (l lowering) byDoubleShift(sh *shuffle) ir.Value {
	n := sh.rotation(blockBytes)
	operands, ok := l.bind(sh, func(i int) (int, int) { return either(i+n >= blockBytes, 1, 0), (i + n) % blockBytes })
	if !ok || sh.size > blockBytes || n%4 == 0 { // byShufps does doublewords in two instructions
		return ir.None
	}
	low := l.machine(PSRLDQ, sh.typeOf(4), n, operands[0])
	return l.Apply(ir.Or, low, l.machine(PSLLDQ, sh.typeOf(4), blockBytes-n, operands[1]))
}

// byShufps does any shuffle of the doublewords of two registers in two instructions. Each half of shufps's result comes
// from one register, so the first gathers in one register what a half needs of both.
//
//	x0 y1 x2 y3   =>   a = x0 x2 y1 y3;   a0 a2 a1 a3
//	x0 x1 x2 y3   =>   a = x2 x2 y3 y3;   x0 x1 a0 a2
func (l lowering) byShufps(sh *shuffle) ir.Value {
	lanes, whole := sh.lanes(4)
	if !whole || sh.size > blockBytes || sh.hasZeros() {
		return ir.None
	}
	var needed [2][]byteIndex // of each source
	for _, lane := range lanes {
		if lane.hasSource() && !slices.Contains(needed[lane.source()], lane) {
			needed[lane.source()] = append(needed[lane.source()], lane)
		}
	}
	isGathered := [2]bool{true, true} // for each half of the result
	if max(len(needed[0]), len(needed[1])) > 2 {
		// Three lanes are of one source, so only one half mixes the two.
		highMixes := lanes[2].hasSource() && lanes[3].hasSource() && lanes[2].source() != lanes[3].source()
		isGathered = [2]bool{!highMixes, highMixes}
		for _, lane := range either(highMixes, lanes[2:], lanes[:2]) {
			needed[lane.source()] = []byteIndex{lane}
		}
	}
	gathered := l.permute(newShuffle(blockBytes, func(i int) byteIndex {
		own := needed[i/8]
		return own[i/4%2%len(own)].plus(i % 4)
	}, sh.sources...))
	return l.permute(newShuffle(blockBytes, func(i int) byteIndex {
		b := sh.mask[i]
		if !b.hasSource() || !isGathered[i/8] {
			return b
		}
		return indexOf(2, 8*b.source()+4*slices.Index(needed[b.source()], b.laneStart(4))+i%4)
	}, sh.sources[0], sh.sources[1], gathered))
}
