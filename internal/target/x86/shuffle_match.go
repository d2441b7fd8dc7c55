package x86

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// An instruction is matched by running it: a rule guesses the immediate from the shuffle, and bind then checks every
// byte against what the instruction would do. So a wrong guess only fails to match.

// effect says what an instruction does: byte i of its result comes from an offset in one of its operands.
type effect func(i int) (operand, offset int)

// cleared stands in an effect for the operand of a byte that the instruction sets to zero.
const cleared = -1

// bind reports whether an instruction with an effect does the shuffle, and with which operands.
func (l lowering) bind(sh *shuffle, effect effect) (operands [2]ir.Value, ok bool) {
	const unbound, zeros = -1, -2
	bound := [2]int{unbound, unbound} // the source that each operand must be
	for i, b := range sh.bytes() {
		if b == anyByte {
			continue
		}
		operand, offset := effect(i)
		if operand == cleared {
			if b != zeroByte {
				return operands, false
			}
			continue
		}
		source := zeros // of which any byte will do
		if b.hasSource() {
			source = b.source()
		}
		misplaced := b.hasSource() && b.offset() != offset
		taken := bound[operand] != unbound && bound[operand] != source
		if misplaced || taken {
			return operands, false
		}
		bound[operand] = source
	}
	for i, source := range bound {
		if source == zeros {
			operands[i] = l.Zero(sh.typeOf(4))
		} else {
			operands[i] = sh.sources[max(0, source)]
		}
	}
	return operands, true
}

// matcher looks for the one instruction that does a shuffle. Each of its rules returns the result, or None.
type matcher struct {
	lowering
	*shuffle
}

// matchOne returns the result of one instruction, or None. It tries the cheaper ones first.
func (l lowering) matchOne(sh *shuffle) ir.Value {
	if operands, isCopy := l.bind(sh, func(i int) (int, int) { return 0, i }); isCopy {
		return operands[0]
	}
	inBlocks, oneSource := sh.staysWithin(blockBytes), len(sh.sources) == 1
	for _, rule := range [...]struct {
		suits bool
		match func(matcher) ir.Value
	}{
		{sh.isBlend(), matcher.matchBlend},
		{inBlocks && oneSource, matcher.matchShift},
		{inBlocks && oneSource, matcher.matchDoublewords},
		{inBlocks && oneSource, matcher.matchWords},
		{inBlocks, matcher.matchUnpack},
		{inBlocks, matcher.matchShufp},
		{inBlocks, matcher.matchAlignBytes},
		{oneSource, matcher.matchBroadcast},
		{inBlocks && oneSource, matcher.matchTableInBlocks},
		{true, matcher.matchBlocks},
		{true, matcher.matchQuadwords},
		{true, matcher.matchAlignDoublewords},
		{oneSource, matcher.matchZeroExtension},
		{!sh.hasZeros(), matcher.matchTable},
	} {
		if !rule.suits {
			continue
		}
		if result := rule.match(matcher{l, sh}); result != ir.None {
			return result
		}
	}
	return ir.None
}

// try makes an instruction if the target has it and it does the shuffle. It takes as many operands as its row has.
func (m matcher) try(op mach.Opcode, imm int, effect effect) ir.Value {
	if !m.t.offers(op, m.size) {
		return ir.None
	}
	operands, ok := m.bind(m.shuffle, effect)
	if !ok {
		return ir.None
	}
	return m.machine(op, m.typeOf(4), imm, operands[:rows[op].layout.count()-1]...)
}

// selectors guesses an immediate whose fields say which of n lanes, of some size, each lane takes.
// Where its 8 bits have too few fields for the register, the lanes that share a field must agree.
func (sh *shuffle) selectors(size, n int) (imm int) {
	fieldBits := ir.Log2(n)
	for i, b := range sh.bytes() {
		if b.hasSource() {
			field := i / size % (8 / fieldBits)
			imm |= (b.offset() / size % n) << (field * fieldBits)
		}
	}
	return imm
}

// selected returns the offset that byte i comes from, if an immediate chooses among each four lanes of a size.
func selected(imm, size, i int) int {
	groupStart, field := i&^(4*size-1), i/size%4
	lane := imm >> (2 * field) & 3
	return groupStart + lane*size + i%size
}

// distance returns how far down the first byte that has a source moves.
func (sh *shuffle) distance() int {
	i := slices.IndexFunc(sh.bytes(), byteIndex.hasSource)
	return sh.mask[i].offset() - i
}

// rotation is distance for bytes that wrap around within a group.
func (sh *shuffle) rotation(group int) int { return sh.distance() & (group - 1) }

// matchBlend takes shuffles that move nothing.
//
//	x0 0  x2 x3   =>   pand with a constant
//	x0 y1 y2 x3   =>   blendps, pblendw, movss or a blend by a mask
func (m matcher) matchBlend() ir.Value {
	if len(m.sources) == 1 {
		keep := m.ConstLanes(m.typeOf(1), func(i int) uint64 { return byteMask(m.mask[i] != zeroByte) })
		return m.Apply(ir.And, m.view(m.typeOf(1), m.sources[0]), keep)
	}
	if m.hasZeros() {
		return ir.None
	}
	for _, blend := range [...]struct {
		op   mach.Opcode
		size int
	}{{BLENDPS, 4}, {PBLENDW, 2}} {
		bitOf := func(i int) int { return i / blend.size % 8 }
		imm := 0
		for i, b := range m.bytes() {
			imm |= max(0, b.source()) << bitOf(i)
		}
		if result := m.try(blend.op, imm, func(i int) (int, int) { return imm >> bitOf(i) & 1, i }); result != ir.None {
			return result
		}
	}
	for _, size := range [...]int{4, 8} {
		lowLaneFromSecond := func(i int) (int, int) { return either(i < size, 1, 0), i }
		if result := m.try(MERGELOW.at(size), 0, lowLaneFromSecond); result != ir.None {
			return result
		}
	}
	if !m.t.has(sse41) || m.size > m.t.integerBytes() {
		return ir.None
	}
	return m.blendByMask(m.shuffle)
}

func byteMask(set bool) uint64 { return either[uint64](set, 0xFF, 0) }

// blendByMask blends two sources by a constant mask.
func (l lowering) blendByMask(sh *shuffle) ir.Value {
	size := min(8, sh.laneSize())
	lanes, _ := sh.lanes(size)
	t := sh.typeOf(size)
	fromFirst := l.ConstLanes(t.AsBool(), func(i int) uint64 { return either[uint64](lanes[i].source() <= 0, 1, 0) })
	return l.Select(fromFirst, l.view(t, sh.sources[0]), l.view(t, sh.sources[1]))
}

// matchShift takes bytes that all move as far, with zeros behind them, as a shift of wider lanes or of blocks.
//
//	x1 0 x3 0   =>   psrlq
func (m matcher) matchShift() ir.Value {
	distance := m.distance()
	for group := 2; group <= blockBytes; group *= 2 {
		right, left, count := PSRLDQ, PSLLDQ, max(distance, -distance)
		if group < blockBytes {
			right, left, count = PSRLI.at(group), PSLLI.at(group), 8*count
		} else if !m.hasZeros() && m.laneSize() >= 4 {
			break // pshufd does it too, and keeps its source
		}
		shifted := func(i int) (int, int) {
			if from := i%group + distance; from < 0 || from >= group {
				return cleared, 0
			}
			return 0, i + distance
		}
		if result := m.try(either(distance < 0, left, right), count, shifted); result != ir.None {
			return result
		}
	}
	return ir.None
}

// matchDoublewords takes any order of a block's doublewords that is the same in each block.
func (m matcher) matchDoublewords() ir.Value {
	imm := m.selectors(4, 4)
	doublewords := func(i int) (int, int) { return 0, selected(imm, 4, i) }
	if result := m.try(PSHUFD, imm, doublewords); result != ir.None {
		return result
	}
	return m.try(PERMILPS, imm, doublewords) // for 32 bytes without AVX2
}

// matchWords takes any order of the words in one half of each block, while the other half stays.
func (m matcher) matchWords() ir.Value {
	for half, op := range [...]mach.Opcode{PSHUFLW, PSHUFHW} {
		inHalf := func(i int) bool { return halfOfBlock(i) == half }
		imm := m.only(anyByte, func(i int, _ byteIndex) bool { return inHalf(i) }).selectors(2, 4)
		words := func(i int) (int, int) { return 0, either(inHalf(i), selected(imm, 2, i), i) }
		if result := m.try(op, imm, words); result != ir.None {
			return result
		}
	}
	return ir.None
}

// halfOfBlock returns 0 for a byte in the low half of its block, and 1 for one in the high half.
func halfOfBlock(offset int) int { return offset / 8 % 2 }

// matchUnpack takes the lanes of two sources in turn, from the low or the high half of each block.
//
//	x0 y0 x1 y1   =>   punpckldq
func (m matcher) matchUnpack() ir.Value {
	for size := min(8, m.laneSize()); size >= 1; size /= 2 {
		for half, ops := range [...]*laneOps{&PUNPCKL, &PUNPCKH} {
			op := ops.at(size)
			if size >= 4 && m.size > m.t.integerBytes() {
				op = either(half == 0, &UNPCKL, &UNPCKH).packed(ir.Int(8 * size))
			}
			interleaved := func(i int) (int, int) {
				lane := i % blockBytes / size
				return lane % 2, blockStart(i) + 8*half + lane/2*size + i%size
			}
			if result := m.try(op, 0, interleaved); result != ir.None {
				return result
			}
		}
	}
	return ir.None
}

// matchShufp takes blocks whose low half comes from one source and whose high half from the other.
//
//	x3 x1 y0 y2   =>   shufps
func (m matcher) matchShufp() ir.Value {
	quads, doubles := m.selectors(8, 2), m.selectors(4, 4)
	quadwords := func(i int) (int, int) {
		lane := quads >> (i / 8) & 1
		return halfOfBlock(i), blockStart(i) + 8*lane + i%8
	}
	if result := m.try(SHUFP.pd, quads, quadwords); result != ir.None {
		return result
	}
	return m.try(SHUFP.ps, doubles, func(i int) (int, int) { return halfOfBlock(i), selected(doubles, 4, i) })
}

// matchAlignBytes takes, in each block, the end of one source and then the start of the other.
//
//	y1 y2 y3 x0   =>   palignr
func (m matcher) matchAlignBytes() ir.Value {
	n := m.rotation(blockBytes)
	return m.try(PALIGNR, n, func(i int) (int, int) {
		from := i%blockBytes + n
		return either(from < blockBytes, 1, 0), blockStart(i) + from%blockBytes
	})
}

// matchBroadcast takes the first lane everywhere.
func (m matcher) matchBroadcast() ir.Value {
	if !m.t.has(avx2) {
		return ir.None
	}
	for size := 8; size >= 1; size /= 2 {
		if result := m.try(PBROADCAST.at(size), 0, func(i int) (int, int) { return 0, i % size }); result != ir.None {
			return result
		}
	}
	return ir.None
}

// indices returns the constant that says which lane of a size each one takes, counting on into the second source.
func (m matcher) indices(size int) ir.Value {
	lanes, _ := m.lanes(size)
	return m.ConstLanes(m.typeOf(size), func(i int) uint64 {
		start := max(0, lanes[i])
		return uint64((start.source()*m.size + start.offset()) / size)
	})
}

// matchTableInBlocks takes any order within blocks, at the price of a constant with the indices.
func (m matcher) matchTableInBlocks() ir.Value {
	const clearsByte = 0x80
	switch {
	case m.t.offers(PSHUFB, m.size):
		indices := m.ConstLanes(m.typeOf(1), func(i int) uint64 {
			if !m.mask[i].hasSource() {
				return clearsByte
			}
			return uint64(m.mask[i] % blockBytes)
		})
		return m.machine(PSHUFB, m.typeOf(4), 0, m.sources[0], indices)
	case m.t.offers(PERMILV, m.size) && m.laneSize() >= 4 && !m.hasZeros():
		return m.machine(PERMILV, m.typeOf(4), 0, m.sources[0], m.indices(4))
	}
	return ir.None
}

// matchBlocks takes shuffles that move whole blocks.
func (m matcher) matchBlocks() ir.Value {
	blocks, whole := m.lanes(blockBytes)
	if !whole || m.size == blockBytes {
		return ir.None
	}
	half := m.size / 2
	bothLowHalves := func(i int) (int, int) { return i / half, i % half }
	if operands, ok := m.bind(m.shuffle, bothLowHalves); ok {
		return m.machine(insertPart(half), m.typeOf(4), 1, operands[0], m.view(m.typeOf(4).Halved(), operands[1]))
	}
	if m.size == 64 {
		imm := m.selectors(blockBytes, 4)
		return m.try(SHUF128, imm, func(i int) (int, int) { return i / half, selected(imm, blockBytes, i) })
	}
	if len(m.sources) == 1 && !m.hasZeros() && m.t.has(avx2) {
		return ir.None // vpermq does it too, and has one input to wait for
	}
	// Each four bits of vperm2f128's immediate name one of the sources' four blocks, or zeros.
	const clearsBlock = 8
	imm := 0
	for i, start := range blocks {
		imm |= either(start.hasSource(), 2*start.source()+start.offset()/blockBytes, clearsBlock) << (4 * i)
	}
	return m.machine(PERM2F, m.typeOf(4), imm, m.sources[0], m.sources[len(m.sources)-1])
}

// matchQuadwords takes any order of the quadwords in each 32 bytes.
func (m matcher) matchQuadwords() ir.Value {
	imm := m.selectors(8, 4)
	return m.try(PERMQI, imm, func(i int) (int, int) { return 0, selected(imm, 8, i) })
}

// matchAlignDoublewords is matchAlignBytes across the whole register.
func (m matcher) matchAlignDoublewords() ir.Value {
	n := m.rotation(m.size)
	if n%4 != 0 {
		return ir.None
	}
	return m.try(ALIGN.at(4), n/4, func(i int) (int, int) { return either(i+n < m.size, 1, 0), (i + n) % m.size })
}

// matchZeroExtension takes the first lanes, spread out with zeros between them.
//
//	x0 0 x1 0   =>   pmovzx
func (m matcher) matchZeroExtension() ir.Value {
	for narrow := 1; narrow <= 4; narrow *= 2 {
		for wide := 2 * narrow; wide <= 8; wide *= 2 {
			extended := func(i int) (int, int) {
				if i%wide >= narrow {
					return cleared, 0
				}
				return 0, i/wide*narrow + i%wide
			}
			if result := m.try(PMOVZX[ir.Log2(narrow)].at(wide), 0, extended); result != ir.None {
				return result
			}
		}
	}
	return ir.None
}

// matchTable takes any order at all, where the target can permute lanes that narrow by a constant with the indices.
func (m matcher) matchTable() ir.Value {
	widest, oneSource := min(8, m.laneSize()), len(m.sources) == 1
	// On Skylake, a permutation of words costs as much as two or three shuffles within blocks.
	if widest == 2 && m.size < 64 && m.staysWithin(blockBytes) {
		return ir.None
	}
	for size := widest; size >= 1; size /= 2 {
		switch {
		case oneSource && m.t.offers(PERM.at(size), m.size):
			return m.machine(PERM.at(size), m.typeOf(4), 0, m.indices(size), m.sources[0])
		case !oneSource && m.t.offers(PERMT2.at(size), m.size):
			return m.machine(PERMT2.at(size), m.typeOf(4), 0, m.sources[0], m.indices(size), m.sources[1])
		}
	}
	return ir.None
}
