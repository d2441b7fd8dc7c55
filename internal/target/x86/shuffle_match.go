package x86

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// cleared stands for a byte that an instruction sets to zero, in the place of the number of an operand.
const cleared = -1

// bind reports whether an instruction does the shuffle, and with which operands. For each byte of its result,
// effect gives the operand and the offset that it comes from.
func (l lowering) bind(sh *shuffle, effect func(i int) (operand, offset int)) (operands [2]ir.Value, ok bool) {
	const unbound, zeros = -1, -2
	bound := [2]int{unbound, unbound}
	for i, p := range sh.bytes() {
		if p == anyByte {
			continue
		}
		operand, offset := effect(i)
		source := zeros
		if p >= 0 {
			source = p.source()
		}
		switch {
		case operand == cleared && p == zeroByte:
			continue
		case operand == cleared || p >= 0 && p.offset() != offset || bound[operand] != unbound && bound[operand] != source:
			return operands, false
		}
		bound[operand] = source
	}
	for i, source := range bound {
		if operands[i] = sh.sources[max(0, source)]; source == zeros {
			operands[i] = l.Zero(sh.typeOf(4))
		}
	}
	return operands, true
}

// matcher looks for the one instruction that does a shuffle.
type matcher struct {
	lowering
	*shuffle
	result ir.Value
}

// try reports whether an instruction does the shuffle, and then makes it. It takes as many operands as its row has.
func (m *matcher) try(op mach.Opcode, imm int, effect func(i int) (operand, offset int)) bool {
	if !m.t.offers(op, m.size) {
		return false
	}
	operands, ok := m.bind(m.shuffle, effect)
	if ok {
		m.result = m.machine(op, m.typeOf(4), imm, operands[:rows[op].layout.count()-1]...)
	}
	return ok
}

// selectors packs into an immediate which of the n lanes of a size in its group each lane takes. A group repeats the first.
func (m *matcher) selectors(size, n int) (imm int) {
	width := ir.Log2(n)
	for i, p := range m.bytes() {
		if p >= 0 {
			imm |= p.offset() / size % n << (i / size % (8 / width) * width)
		}
	}
	return imm
}

// matchOne returns the result of one instruction, or None. It tries the cheaper ones first.
func (l lowering) matchOne(sh *shuffle) ir.Value {
	if operands, ok := l.bind(sh, func(i int) (int, int) { return 0, i }); ok {
		return operands[0]
	}
	m := matcher{lowering: l, shuffle: sh}
	inLane, single := sh.staysWithin(16), len(sh.sources) == 1
	switch {
	case sh.staysWithin(1) && m.blend():
	case inLane && single && (m.shift() || m.fixedWithinLanes()):
	case inLane && (m.unpack() || m.twoByImmediate()):
	case single && m.broadcast():
	case inLane && single && m.variableWithinLanes():
	case m.wholeLanes():
	case m.acrossLanes():
	}
	return m.result
}

func (m *matcher) blend() bool {
	if len(m.sources) == 1 {
		keep := m.ConstLanes(m.typeOf(1), func(i int) uint64 { return 0xFF * uint64(bit(m.picks[i] != zeroByte, 0)) })
		m.result = m.Apply(ir.And, m.view(m.typeOf(1), m.sources[0]), keep)
		return true
	}
	if m.hasZeros() {
		return false
	}
	for _, c := range [...]struct {
		op   mach.Opcode
		size int
	}{{BLENDPS, 4}, {PBLENDW, 2}} {
		imm := 0
		for i, p := range m.bytes() {
			imm |= max(0, p.source()) << (i / c.size % 8)
		}
		if m.try(c.op, imm, func(i int) (int, int) { return imm >> (i / c.size % 8) & 1, i }) {
			return true
		}
	}
	for size := 4; size <= 8; size += 4 {
		if m.try(MERGELOW.at(size), 0, func(i int) (int, int) { return int(bit(i < size, 0)), i }) {
			return true
		}
	}
	if !m.t.has(sse41) || m.size > m.t.integerBytes() {
		return false
	}
	m.result = m.choose(m.shuffle)
	return true
}

// choose blends two sources by a constant mask.
func (l lowering) choose(sh *shuffle) ir.Value {
	size := min(8, sh.grain())
	lanes, _ := sh.lanes(size)
	t := sh.typeOf(size)
	first := l.ConstLanes(t.AsBool(), func(i int) uint64 { return uint64(bit(lanes[i].source() <= 0, 0)) })
	return l.Select(first, l.view(t, sh.sources[0]), l.view(t, sh.sources[1]))
}

func (m *matcher) shift() bool {
	i := slices.IndexFunc(m.bytes(), func(p pick) bool { return p >= 0 })
	distance := m.picks[i].offset() - i
	for group := 2; group <= 16; group *= 2 {
		right, left, unit := PSRLDQ, PSLLDQ, 1
		if group < 16 {
			right, left, unit = PSRLI.at(group), PSLLI.at(group), 8
		} else if !m.hasZeros() && m.grain() >= 4 {
			break // pshufd keeps its source
		}
		if distance < 0 {
			right = left
		}
		if m.try(right, max(distance, -distance)*unit, func(i int) (int, int) {
			if from := i%group + distance; from < 0 || from >= group {
				return cleared, 0
			}
			return 0, i + distance
		}) {
			return true
		}
	}
	return false
}

func (m *matcher) fixedWithinLanes() bool {
	imm := m.selectors(4, 4)
	doublewords := func(i int) (int, int) { return 0, i&^15 + imm>>(i/4%4*2)&3*4 + i%4 }
	if m.try(PSHUFD, imm, doublewords) || m.try(PERMILPS, imm, doublewords) {
		return true
	}
	for half, op := range [...]mach.Opcode{PSHUFLW, PSHUFHW} {
		own := matcher{shuffle: m.only(anyByte, func(i int, _ pick) bool { return i/8%2 == half })}
		imm := own.selectors(2, 4)
		if m.try(op, imm, func(i int) (int, int) {
			if i/8%2 != half {
				return 0, i
			}
			return 0, i&^7 + imm>>(i/2%4*2)&3*2 + i%2
		}) {
			return true
		}
	}
	return false
}

func (m *matcher) unpack() bool {
	for size := min(8, m.grain()); size >= 1; size /= 2 {
		for half, ops := range [...]*laneOps{&PUNPCKL, &PUNPCKH} {
			op := ops.at(size)
			if size >= 4 && m.size > m.t.integerBytes() {
				op = [...]*floatOps{&UNPCKL, &UNPCKH}[half].packed(ir.Int(8 * size))
			}
			if m.try(op, 0, func(i int) (int, int) { return i / size % 2, i&^15 + 8*half + i%16/(2*size)*size + i%size }) {
				return true
			}
		}
	}
	return false
}

func (m *matcher) twoByImmediate() bool {
	quads, doubles := m.selectors(8, 2), m.selectors(4, 4)
	if m.try(SHUFP.pd, quads, func(i int) (int, int) { return i / 8 % 2, i&^15 + quads>>(i/8)&1*8 + i%8 }) ||
		m.try(SHUFP.ps, doubles, func(i int) (int, int) { return i / 8 % 2, i&^15 + doubles>>(i/4%4*2)&3*4 + i%4 }) {
		return true
	}
	n := m.rotation(16)
	return m.try(PALIGNR, n, func(i int) (int, int) { return int(bit(i%16+n < 16, 0)), i&^15 + (i+n)%16 })
}

// rotation returns how far the first byte that has a source moves down, within a group.
func (sh *shuffle) rotation(group int) int {
	i := slices.IndexFunc(sh.bytes(), func(p pick) bool { return p >= 0 })
	return (sh.picks[i].offset() - i) & (group - 1)
}

func (m *matcher) broadcast() bool {
	for size := 8; size >= 1 && m.t.has(avx2); size /= 2 {
		if m.try(PBROADCAST.at(size), 0, func(i int) (int, int) { return 0, i % size }) {
			return true
		}
	}
	return false
}

// indices returns the constant that says which lane of a size each one takes, counting on into the second source.
func (m *matcher) indices(size int) ir.Value {
	lanes, _ := m.lanes(size)
	return m.ConstLanes(m.typeOf(size), func(i int) uint64 {
		p := max(0, lanes[i])
		return uint64((p.source()*m.size + p.offset()) / size)
	})
}

func (m *matcher) variableWithinLanes() bool {
	switch {
	case m.t.offers(PSHUFB, m.size):
		m.result = m.machine(PSHUFB, m.typeOf(4), 0, m.sources[0], m.ConstLanes(m.typeOf(1), func(i int) uint64 {
			if m.picks[i] < 0 {
				return 0x80
			}
			return uint64(m.picks[i] % 16)
		}))
	case m.t.offers(PERMILV, m.size) && m.grain() >= 4 && !m.hasZeros():
		m.result = m.machine(PERMILV, m.typeOf(4), 0, m.sources[0], m.indices(4))
	}
	return m.result != ir.None
}

// wholeLanes moves groups of 16 bytes.
func (m *matcher) wholeLanes() bool {
	lanes, ok := m.lanes(16)
	if !ok || m.size == 16 {
		return false
	}
	half := m.size / 2
	if operands, ok := m.bind(m.shuffle, func(i int) (int, int) { return i / half, i % half }); ok {
		t := m.typeOf(4).Halved()
		m.result = m.machine([...]mach.Opcode{INSERT128, INSERT256}[half/32], m.typeOf(4), 1, operands[0], m.view(t, operands[1]))
		return true
	}
	if m.size == 64 {
		imm := m.selectors(16, 4)
		return m.try(SHUF128, imm, func(i int) (int, int) { return i / 32, imm>>(i/16*2)&3*16 + i%16 })
	}
	if len(m.sources) == 1 && !m.hasZeros() && m.t.has(avx2) {
		return false // vpermq has one input to wait for
	}
	imm := 0
	for i, p := range lanes {
		if p < 0 {
			imm |= 8 << (4 * i)
		} else {
			imm |= (2*p.source() + p.offset()/16) << (4 * i)
		}
	}
	m.result = m.machine(PERM2F, m.typeOf(4), imm, m.sources[0], m.sources[len(m.sources)-1])
	return true
}

func (m *matcher) acrossLanes() bool {
	grain, single := min(8, m.grain()), len(m.sources) == 1
	if imm := m.selectors(8, 4); m.try(PERMQI, imm, func(i int) (int, int) { return 0, i&^31 + imm>>(i/8%4*2)&3*8 + i%8 }) {
		return true
	}
	if n := m.rotation(m.size); n%4 == 0 && m.try(ALIGN.at(4), n/4, func(i int) (int, int) { return int(bit(i+n < m.size, 0)), (i + n) % m.size }) {
		return true
	}
	for size := 1; size <= 4 && single; size *= 2 {
		for wide := 2 * size; wide <= 8; wide *= 2 {
			if m.try(PMOVZX[ir.Log2(size)].at(wide), 0, func(i int) (int, int) {
				if i%wide >= size {
					return cleared, 0
				}
				return 0, i/wide*size + i%wide
			}) {
				return true
			}
		}
	}
	if m.hasZeros() {
		return false
	}
	// On Skylake, a permutation of words costs as much as two or three other shuffles.
	if grain == 2 && m.size < 64 && (m.staysWithin(16) || m.size == 16) {
		return false
	}
	for size := grain; size >= 1; size /= 2 {
		switch {
		case single && m.t.offers(PERM.at(size), m.size):
			m.result = m.machine(PERM.at(size), m.typeOf(4), 0, m.indices(size), m.sources[0])
			return true
		case !single && m.t.offers(PERMT2.at(size), m.size):
			m.result = m.machine(PERMT2.at(size), m.typeOf(4), 0, m.sources[0], m.indices(size), m.sources[1])
			return true
		}
	}
	return false
}
