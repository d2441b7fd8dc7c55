package x86

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// split takes apart a shuffle of one or two sources that no instruction does.
func (l lowering) split(sh *shuffle) ir.Value {
	inLane, grain := sh.staysWithin(16), sh.grain()
	switch {
	case sh.size > l.t.integerBytes() && grain < 4:
		return l.Concat(l.view(ir.Vector(4, ir.I32), l.permutePart(sh, 0)), l.view(ir.Vector(4, ir.I32), l.permutePart(sh, 1)))
	case sh.hasZeros() && (!inLane || !l.t.offers(PSHUFB, sh.size)):
		moved := l.permute(sh.only(anyByte, func(_ int, p pick) bool { return p >= 0 }))
		return l.permute(sh.inPlace(func(pick) int { return 0 }, moved))
	case !inLane:
		return l.splitAcrossLanes(sh)
	case sh.staysWithin(1) && !sh.hasZeros():
		return l.choose(sh)
	}
	for _, rule := range [...]func(lowering, *shuffle) ir.Value{lowering.byPack, lowering.byDoubleShift, lowering.byShufps, lowering.blendFirst} {
		if with := rule(l, sh); with != ir.None {
			return with
		}
	}
	switch {
	case len(sh.sources) == 2 && l.t.offers(PSHUFB, sh.size) && (grain == 1 || sh.hasZeros()):
		part := func(source int) ir.Value {
			return l.view(sh.typeOf(4), l.permute(sh.only(zeroByte, func(_ int, p pick) bool { return p.source() == source })))
		}
		return l.Apply(ir.Or, part(0), part(1))
	case grain == 1:
		return l.bytesByWords(sh)
	case len(sh.sources) == 2:
		return l.permuteGroups(sh)
	}
	return l.wordsByHalves(sh)
}

// inPlace returns the blend that takes each byte from the same place in the part that from names for its pick.
func (sh *shuffle) inPlace(from func(p pick) int, parts ...ir.Value) *shuffle {
	return newShuffle(sh.size, func(i int) pick {
		if p := sh.picks[i]; p < 0 {
			return p
		}
		return pickOf(from(sh.picks[i]), i)
	}, parts...)
}

// permuteGroups shuffles the first half of the sources and the second half apart, and blends the results.
func (l lowering) permuteGroups(sh *shuffle) ir.Value {
	group := func(p pick) int { return p.source() * 2 / len(sh.sources) }
	part := func(n int) ir.Value {
		return l.permute(sh.only(anyByte, func(_ int, p pick) bool { return p >= 0 && group(p) == n }))
	}
	return l.permute(sh.inPlace(group, part(0), part(1)))
}

// permutePart returns one half of the result, as a shuffle of the halves of the sources.
func (l lowering) permutePart(sh *shuffle, which int) ir.Value {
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
	return l.permute(newShuffle(half, func(i int) pick {
		p := sh.picks[which*half+i]
		if p < 0 {
			return p
		}
		return pickOf(2*p.source()+p.offset()/half, p.offset()%half)
	}, halves...))
}

// permuteLowHalf does a shuffle whose upper half is unused at half the size, if that needs few of the sources' halves.
func (l lowering) permuteLowHalf(sh *shuffle) ir.Value {
	var low, high uint
	for _, p := range sh.bytes() {
		if p >= 0 && p.offset() < sh.size/2 {
			low |= 1 << p.source()
		} else if p >= 0 {
			high |= 1 << p.source()
		}
	}
	loaded := !slices.ContainsFunc(sh.sources, func(x ir.Value) bool { return l.Op(x) != ir.Load && l.Op(x) != ir.Concat })
	if high == 0 || !l.t.has(avx2) || low == 0 && len(sh.sources) == 1 && sh.grain() < 4 || loaded && len(sh.sources) == 1 && sh.grain() >= 4 {
		return l.permutePart(sh, 0)
	}
	return ir.None
}

// regroup finds a shuffle of lanes of a size that brings each byte into its group, or nil if they do not fit.
// It also returns the picks that are then left to do.
func (sh *shuffle) regroup(size, group int) (first *shuffle, rest [64]pick) {
	first = newShuffle(sh.size, func(int) pick { return anyByte }, sh.sources...)
	for start := 0; start < sh.size; start += group {
		var needed []pick
		for _, p := range sh.picks[start:][:group] {
			if lane := p &^ pick(size-1); p >= 0 && !slices.Contains(needed, lane) {
				needed = append(needed, lane)
			}
		}
		if len(needed)*size > group {
			return nil, rest
		}
		slices.Sort(needed)
		for i := range size * len(needed) {
			first.picks[start+i] = needed[i/size] + pick(i%size)
		}
		for i := start; i < start+group; i++ {
			if rest[i] = sh.picks[i]; rest[i] >= 0 {
				rest[i] = pick(start+size*slices.Index(needed, rest[i]&^pick(size-1))) + rest[i]&pick(size-1)
			}
		}
	}
	return first, rest
}

// inTwoSteps does a regrouping in one instruction and then the rest, or returns None.
func (l lowering) inTwoSteps(sh *shuffle, size, group int) ir.Value {
	first, rest := sh.regroup(size, group)
	if first == nil {
		return ir.None
	}
	l.normalize(first)
	moved := l.matchOne(first)
	if moved == ir.None {
		return ir.None
	}
	return l.permute(&shuffle{sh.size, rest, []ir.Value{moved}})
}

// withinThenAcross first gathers within their own lanes the units of a size that the result is made of, or returns None.
func (l lowering) withinThenAcross(sh *shuffle, unit int) ir.Value {
	first := newShuffle(sh.size, func(int) pick { return anyByte }, sh.sources...)
	second := newShuffle(sh.size, func(int) pick { return anyByte })
	var filled [4]int
	for start := 0; start < sh.size; start += unit {
		picks := sh.picks[start:][:unit]
		known := slices.Max(picks)
		if known < 0 {
			continue
		}
		lane := known.offset() / 16
		if filled[lane] == 16 || slices.ContainsFunc(picks, func(p pick) bool { return p >= 0 && p.offset()/16 != lane }) {
			return ir.None
		}
		for i, p := range picks {
			first.picks[16*lane+filled[lane]+i], second.picks[start+i] = p, pick(16*lane+filled[lane]+i)
		}
		filled[lane] += unit
	}
	second.sources = []ir.Value{l.permute(first)}
	return l.permute(second)
}

func (l lowering) splitAcrossLanes(sh *shuffle) ir.Value {
	grain, single := sh.grain(), len(sh.sources) == 1
	for size := 16; size > grain && size >= 2; size /= 2 {
		if with := l.inTwoSteps(sh, size, 16); with != ir.None {
			return with
		}
	}
	for unit := 8; unit > grain && unit >= 4 && l.t.has(avx2); unit /= 2 {
		if with := l.withinThenAcross(sh, unit); with != ir.None {
			return with
		}
	}
	if with := l.lanesLast(sh); with != ir.None {
		return with
	}
	if with := l.byTwoLanes(sh); with != ir.None {
		return with
	}
	if sh.size == 64 {
		return l.bytesByWords(sh)
	}
	if single {
		panic("x86: one source of two lanes always regroups")
	}
	return l.permuteGroups(sh)
}

// lanesLast serves a shuffle whose every lane of 16 bytes mixes the same lane of both sources, or returns None.
// It mixes all lanes alike and then picks one, so the two halves of an interleaving share the mixing.
func (l lowering) lanesLast(sh *shuffle) ir.Value {
	if sh.size != 32 || len(sh.sources) != 2 || sh.hasZeros() || slices.Contains(sh.bytes(), anyByte) {
		return ir.None
	}
	for i, p := range sh.bytes() {
		if p.offset()/16 != sh.picks[i&16].offset()/16 {
			return ir.None
		}
	}
	mixed := func(start int) ir.Value {
		return l.permute(newShuffle(32, func(i int) pick { return sh.picks[start+i%16]&^16 | pick(i&16) }, sh.sources...))
	}
	return l.permute(newShuffle(32, func(i int) pick { return pickOf(i/16, sh.picks[i].offset()&16+i%16) }, mixed(0), mixed(16)))
}

// byTwoLanes lines up the one or two lanes of 16 bytes that each lane of the result needs, or returns None.
func (l lowering) byTwoLanes(sh *shuffle) ir.Value {
	var parts [2]*shuffle
	for i := range parts {
		parts[i] = newShuffle(sh.size, func(int) pick { return anyByte }, sh.sources...)
	}
	rest := *sh
	for start := 0; start < sh.size; start += 16 {
		lanes := make([]pick, 0, 2)
		for _, p := range sh.picks[start:][:16] {
			if p >= 0 && !slices.Contains(lanes, p&^15) {
				lanes = append(lanes, p&^15)
			}
		}
		if len(lanes) > 2 {
			return ir.None
		}
		// With one source, a lane that is in its place goes to the first part, which then takes no instruction.
		if slices.Sort(lanes); len(sh.sources) == 1 && len(lanes) > 0 && lanes[0] != pick(start) {
			lanes = append(lanes, anyByte)[:2]
			lanes[0], lanes[1] = lanes[1], lanes[0]
		}
		for i := start; i < start+16; i++ {
			for part, lane := range lanes {
				if lane >= 0 {
					parts[part].picks[i] = lane + pick(i-start)
				}
			}
			if p := sh.picks[i]; p >= 0 {
				rest.picks[i] = pickOf(slices.Index(lanes, p&^15), start+p.offset()%16)
			}
		}
	}
	rest.sources = []ir.Value{l.permute(parts[0]), l.permute(parts[1])}
	return l.permute(&rest)
}

// byPack takes every other byte or word of two sources.
func (l lowering) byPack(sh *shuffle) ir.Value {
	for size := 1; size <= 2 && sh.size <= l.t.integerBytes(); size++ {
		for odd := range 2 {
			operands, ok := l.bind(sh, func(i int) (int, int) { return i / 8 % 2, i&^15 + (i%8/size*2+odd)*size + i%size })
			if !ok {
				continue
			}
			op, bits := PACKUS.at(size), int64(8*size)
			for i, x := range operands {
				x = l.view(sh.typeOf(2*size), x)
				switch {
				case size == 2 && (odd == 1 || !l.t.has(sse41)):
					op, operands[i] = PACKSS.at(size), l.ApplyInt(ir.AShr, l.ApplyInt(ir.Shl, x, bits*int64(1-odd)), bits)
				case odd == 1:
					operands[i] = l.ApplyInt(ir.LShr, x, bits)
				default:
					operands[i] = l.ApplyInt(ir.And, x, 1<<bits-1)
				}
			}
			return l.machine(op, sh.typeOf(4), 0, operands[:]...)
		}
	}
	return ir.None
}

// byDoubleShift stands in for palignr.
func (l lowering) byDoubleShift(sh *shuffle) ir.Value {
	n := sh.rotation(16)
	operands, ok := l.bind(sh, func(i int) (int, int) { return int(bit(i+n >= 16, 0)), (i + n) % 16 })
	if !ok || sh.size > 16 || n%4 == 0 {
		return ir.None
	}
	return l.Apply(ir.Or, l.machine(PSRLDQ, sh.typeOf(4), n, operands[0]), l.machine(PSLLDQ, sh.typeOf(4), 16-n, operands[1]))
}

// byShufps does any shuffle of the doublewords of two registers in two instructions.
func (l lowering) byShufps(sh *shuffle) ir.Value {
	lanes, ok := sh.lanes(4)
	if !ok || sh.size > 16 || sh.hasZeros() {
		return ir.None
	}
	var needed [2][]pick
	for _, p := range lanes {
		if p >= 0 && !slices.Contains(needed[p.source()], p) {
			needed[p.source()] = append(needed[p.source()], p)
		}
	}
	// The first instruction gathers two doublewords of each source: all that are needed, or those of the mixed half.
	mixed := func(half int) bool {
		return lanes[2*half] >= 0 && lanes[2*half+1] >= 0 && lanes[2*half].source() != lanes[2*half+1].source()
	}
	gathered := func(int) bool { return true }
	if max(len(needed[0]), len(needed[1])) > 2 {
		half := int(bit(mixed(1), 0))
		gathered = func(i int) bool { return i/8 == half }
		for _, p := range lanes[2*half:][:2] {
			needed[p.source()] = []pick{p}
		}
	}
	both := l.permute(newShuffle(16, func(i int) pick { return needed[i/8][i/4%2%len(needed[i/8])] + pick(i%4) }, sh.sources...))
	return l.permute(newShuffle(16, func(i int) pick {
		p := sh.picks[i]
		if p < 0 || !gathered(i) {
			return p
		}
		return pickOf(2, 8*p.source()+4*slices.Index(needed[p.source()], p&^3)+i%4)
	}, sh.sources[0], sh.sources[1], both))
}

// blendFirst merges two sources that are needed at different places, and then has only one to shuffle.
func (l lowering) blendFirst(sh *shuffle) ir.Value {
	if len(sh.sources) != 2 || sh.staysWithin(1) || sh.grain() == 1 && l.t.has(ssse3) {
		return ir.None
	}
	merged, rest := newShuffle(sh.size, func(int) pick { return anyByte }, sh.sources...), *sh
	for i, p := range sh.bytes() {
		if p < 0 {
			continue
		}
		if old := merged.picks[p.offset()]; old != anyByte && old != p {
			return ir.None
		}
		merged.picks[p.offset()], rest.picks[i] = p, pick(p.offset())
	}
	rest.sources = []ir.Value{l.permute(merged)}
	return l.permute(&rest)
}

// bytesByWords brings to each word the one that holds its even byte, and then the one that holds its odd byte.
func (l lowering) bytesByWords(sh *shuffle) ir.Value {
	if with := l.byDoubling(sh); with != ir.None {
		return with
	}
	t := sh.typeOf(2)
	result := l.Zero(t)
	for parity := range 2 {
		words := l.permute(newShuffle(sh.size, func(i int) pick {
			if p := sh.picks[i&^1+parity]; p >= 0 {
				return p&^1 + pick(i%2)
			}
			return anyByte
		}, sh.sources...))
		for crosses := range 2 {
			wanted := func(i int) bool { return i%2 == parity && sh.picks[i] >= 0 && int(sh.picks[i])%2 == parity^crosses }
			keep := l.ConstLanes(t, func(i int) uint64 { return 0xFF*uint64(bit(wanted(2*i), 0)) | 0xFF00*uint64(bit(wanted(2*i+1), 0)) })
			part := l.ApplyInt([...]ir.Op{ir.LShr, ir.Shl}[parity], l.view(t, words), int64(8*crosses))
			result = l.Apply(ir.Or, result, l.Apply(ir.And, part, keep))
		}
	}
	return result
}

// byDoubling does a shuffle whose bytes come in equal pairs as one of words.
func (l lowering) byDoubling(sh *shuffle) ir.Value {
	if sh.size > 16 || len(sh.sources) > 1 {
		return ir.None
	}
	for i := 0; i < 16; i += 2 {
		if a, b := sh.picks[i], sh.picks[i+1]; a != b && a >= 0 && b >= 0 {
			return ir.None
		}
	}
	x, t := sh.sources[0], sh.typeOf(2)
	return l.permute(newShuffle(16, func(i int) pick {
		p := max(sh.picks[i&^1], sh.picks[i|1])
		if p < 0 {
			return anyByte
		}
		return pickOf(p.offset()/8, p.offset()%8*2+i%2)
	}, l.machine(PUNPCKL.at(1), t, 0, x, x), l.machine(PUNPCKH.at(1), t, 0, x, x)))
}

// wordsByHalves shuffles the words of one register with the instructions of SSE2, which move them only within its halves.
func (l lowering) wordsByHalves(sh *shuffle) ir.Value {
	if sh.staysWithin(8) {
		low := l.permute(newShuffle(16, func(i int) pick { return [...]pick{sh.picks[i], pick(i)}[i/8] }, sh.sources...))
		return l.permute(newShuffle(16, func(i int) pick { return [...]pick{pick(i), sh.picks[i]}[i/8] }, low))
	}
	if with := l.pairThenMove(sh); with != ir.None {
		return with
	}
	if with := l.inTwoSteps(sh, 4, 8); with != ir.None {
		return with
	}
	if with := l.compactHalves(sh); with != ir.None {
		return with
	}
	half := func(p pick) int { return p.offset() / 8 }
	part := func(n int) ir.Value {
		return l.permute(sh.only(anyByte, func(_ int, p pick) bool { return half(p) == n }))
	}
	return l.permute(sh.inPlace(half, part(0), part(1)))
}

// pairThenMove builds within the halves the doublewords that the result is made of, or returns None.
func (l lowering) pairThenMove(sh *shuffle) ir.Value {
	first, second := newShuffle(16, func(int) pick { return anyByte }, sh.sources...), newShuffle(16, func(int) pick { return anyByte })
	var pairs [2][][4]pick
	for start := 0; start < 16; start += 4 {
		pair := [4]pick(sh.picks[start:])
		half := slices.Max(pair[:]).offset() / 8
		if slices.Max(pair[:]) < 0 {
			continue
		}
		if !slices.Contains(pairs[half], pair) {
			pairs[half] = append(pairs[half], pair)
		}
		if len(pairs[half]) > 2 || slices.ContainsFunc(pair[:], func(p pick) bool { return p >= 0 && p.offset()/8 != half }) {
			return ir.None
		}
		place := 8*half + 4*slices.Index(pairs[half], pair)
		for i, p := range pair {
			first.picks[place+i], second.picks[start+i] = p, pick(place+i)
		}
	}
	second.sources = []ir.Value{l.permute(first)}
	return l.permute(second)
}

// compactHalves pairs up, in each half of the source, the words that each half of the result needs, if they are at most two.
func (l lowering) compactHalves(sh *shuffle) ir.Value {
	first, rest := newShuffle(16, func(int) pick { return anyByte }, sh.sources...), *sh
	var needed [4][]pick // by the half of the source, then of the result
	for i, p := range sh.bytes() {
		if p < 0 {
			continue
		}
		group := p.offset()/8*2 + i/8
		if !slices.Contains(needed[group], p&^1) {
			needed[group] = append(needed[group], p&^1)
		}
		if len(needed[group]) > 2 {
			return ir.None
		}
		place := 4*group + 2*slices.Index(needed[group], p&^1) + i%2
		first.picks[place], rest.picks[i] = p, pick(place)
	}
	rest.sources = []ir.Value{l.permute(first)}
	return l.permute(&rest)
}
