package aarch64

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/fixed"
)

var specialRegisters = map[string]struct {
	reg    mach.Reg
	letter byte
}{
	"sp": {sp, 'x'}, "wsp": {sp, 'w'}, "xzr": {zr, 'x'}, "wzr": {zr, 'w'},
	"fp": {fp, 'x'}, "lr": {lr, 'x'}, "ip0": {x16, 'x'}, "ip1": {x17, 'x'},
}

// registerNamed returns the register of a name in lower case, and how that views it. It may return NoReg.
func registerNamed(name string) (mach.Reg, view) {
	if special, ok := specialRegisters[name]; ok {
		return special.reg, view{letter: special.letter}
	}
	if name == "" {
		return mach.NoReg, view{}
	}
	v := view{letter: name[0]}
	digits, arrangement, _ := strings.Cut(name[1:], ".")
	if last := len(arrangement) - 1; last >= 0 && strings.Contains(laneLetters, arrangement[last:]) {
		lanes, _ := strconv.ParseUint(arrangement[:last], 10, 8)
		v.lanes, v.laneBytes = uint8(lanes), 1<<strings.IndexByte(laneLetters, arrangement[last])
	}
	first, count := v0, uint64(32)
	switch {
	case v.isGeneral():
		first, count = x0, 31
	case v.letter == 'p':
		first, count = p0, 16
	case !strings.ContainsRune("vz"+laneLetters, rune(v.letter)):
		return mach.NoReg, view{}
	}
	// A name is right if it is the one that would be printed.
	n, err := strconv.ParseUint(digits, 10, 8)
	if err != nil || n >= count || string(v.append(nil, first+mach.Reg(n))) != name {
		return mach.NoReg, view{}
	}
	return first + mach.Reg(n), v
}

func conditionNamed(name string) (cond uint8, known bool) {
	switch name {
	case "cs":
		return fixed.HS, true
	case "cc":
		return fixed.LO, true
	}
	i := slices.Index(fixed.ConditionNames, name)
	return uint8(max(0, i)), i >= 0
}

func (r *reader) word() string { return strings.ToLower(r.Word()) }

func (r *reader) register() (mach.Reg, view) { return registerNamed(r.word()) }

// registerAs reads a register that must be named in some way. The last general one is the stack pointer or zero.
func (r *reader) registerAs(want view, takesSP bool) (reg mach.Reg, ok bool) {
	reg, v := r.register()
	return reg, reg != mach.NoReg && v == want && (reg != sp || takesSP) && (reg != zr || !takesSP)
}

// within reads a number, which may follow a #, and reports whether there is one in a range.
func (r *reader) within(least, most int64) (n int64, ok bool) {
	r.Accept("#")
	if !r.AtNumber() {
		return 0, false
	}
	n = r.Number()
	return n, n >= least && n <= most
}

func (r *reader) anyNumber() (n int64, ok bool) { return r.within(math.MinInt64, math.MaxInt64) }

// float reads a decimal number that ends the statement.
func (r *reader) float() (x float64, ok bool) {
	r.Accept("#")
	numeral := strings.TrimSpace(r.Rest())
	x, err := strconv.ParseFloat(numeral, 64)
	return x, err == nil && !strings.ContainsAny(numeral, "xX_") && r.Accept(numeral)
}

// shiftedBy reads ", KIND #n" if a comma comes next, and returns how many steps of some bits n is.
func (r *reader) shiftedBy(kind string, step, most int64) (steps int64, ok bool) {
	if found := r.Accept(","); !found {
		return 0, true
	}
	if found := r.AcceptWord(kind); !found {
		return 0, false
	}
	n, ok := r.within(0, most)
	return n / step, ok && n%step == 0
}

func (r *reader) setKind(kind int) { r.in.Form = r.in.Form&^kindMask | uint16(kind)<<kindShift }

func (r *reader) width() int64 { return int64(widthOf(&r.in)) }

// fieldReader reads a field into the instruction, and reports whether the text is one.
type fieldReader func(r *reader, p *fixed.Part) (ok bool)

// fieldReaders has the fields that are more than a register or a number. A row with any other cannot be assembled.
var fieldReaders = map[string]fieldReader{
	"cond": readCondition, "notcond": readCondition,
	"shift": readShift, "extend": readExtension, "xextend": readLongExtension,
	"imm12": readImm12, "negated12": readImm12,
	"extracted": readBitField, "inserted": readBitField, "rotated": readRotation, "flags": readFlags,
	"tolane": readLaneOfPair(4), "fromlane": readLaneOfPair(0), "vfloat": readSmallFloat, "sfloat": readSmallFloat,
	"zero": readZero,
	"wide": readShifted("lsl", 16), "shiftedbyte": readShifted("lsl", 8), "filledbyte": readFilledByte,

	"barrier": barriers.read, "prefetch": prefetches.read,
	"readable": readSystemRegister(true), "writable": readSystemRegister(false),

	"mem": readMemory, "offset": readUnmovedMemory, "base": readBase, "unscaled": readUnscaled, "stepped": readStepped,
	"pair": readPair, "unindexedpair": readUnmovedPair, "page": readPage, "low": readLow,
	"target": readLabel, "callee": readLabel, "near": readLabel, "literal": readLabel, "place": readPlace,
}

func (r *reader) readImmediate(p *fixed.Part) (ok bool) {
	r.in.Imm, ok = r.anyNumber()
	return ok && p.Accepts(r.in.Imm, &r.in)
}

func readCondition(r *reader, _ *fixed.Part) (ok bool) {
	r.in.Cond, ok = conditionNamed(r.word())
	return ok
}

func readShift(r *reader, _ *fixed.Part) (ok bool) {
	if found := r.Accept(","); !found {
		return true
	}
	const isSum = 1 << 24 // logic can rotate too
	kind := slices.Index(shiftNames[:], r.word())
	if kind < 0 || kind == ror && table.Row(r.in.Op).Bits&isSum != 0 {
		return false
	}
	r.setKind(kind)
	r.in.Imm, ok = r.within(0, r.width()-1)
	return ok
}

// extension reads how a register of some letter is extended, and the shift that may follow, or else -1.
func (r *reader) extension(letter byte) (kind int, shift int64, ok bool) {
	name := r.word()
	kind = slices.Index(extensionNames[:], name)
	if name == "uxtx" {
		kind = uxtx
	}
	isLong := kind == uxtx || kind == sxtx
	if kind < 0 || isLong != (letter == 'x') {
		return 0, 0, false
	}
	if r.AtEnd() || r.Peek() == ']' {
		return kind, -1, name != "lsl"
	}
	shift, ok = r.within(0, 4)
	return kind, shift, ok
}

func (r *reader) readExtensionOf(letter byte) (ok bool) {
	kind, shift, ok := r.extension(letter)
	r.setKind(kind)
	r.in.Imm = max(0, shift)
	return ok
}

func readExtension(r *reader, _ *fixed.Part) (ok bool) { return r.readExtensionOf('w') }

// readLongExtension takes no extension, or a shift, only beside the stack pointer: those are otherwise another row's.
func readLongExtension(r *reader, _ *fixed.Part) (ok bool) {
	r.setKind(uxtx)
	hasSP := slices.ContainsFunc(r.in.Operands, func(o mach.Operand) bool { return o.Reg == sp })
	if found := r.Accept(","); !found {
		return hasSP
	}
	return r.readExtensionOf('x')
}

func readImm12(r *reader, p *fixed.Part) (ok bool) {
	n, isNumber := r.within(-1<<24, 1<<24)
	steps, isShift := r.shiftedBy("lsl", 12, 12)
	r.in.Imm = n << (12 * steps)
	return isNumber && isShift && p.Accepts(r.in.Imm, &r.in)
}

func readBitField(r *reader, _ *fixed.Part) (ok bool) {
	low, ok := r.within(0, r.width()-1)
	if ok = ok && r.Accept(","); !ok {
		return false
	}
	bits, ok := r.within(1, r.width()-low)
	r.in.Imm, r.in.Scale = low, uint8(bits)
	return ok
}

func readRotation(r *reader, _ *fixed.Part) (ok bool) {
	rotation, ok := r.within(0, r.width()-1)
	if ok = ok && r.Accept(","); !ok {
		return false
	}
	highest, ok := r.within(0, r.width()-1)
	r.in.Imm, r.in.Scale = rotation, uint8(highest)
	return ok
}

func readFlags(r *reader, _ *fixed.Part) (ok bool) {
	flags, ok := r.within(0, 15)
	r.in.Scale = uint8(flags)
	return ok
}

// readLaneOfPair reads one of the two lanes that Imm holds.
func readLaneOfPair(at int) fieldReader {
	return func(r *reader, _ *fixed.Part) bool {
		lane, ok := r.within(anyLane(&r.in))
		r.in.Imm |= lane << at
		return ok
	}
}

func readZero(r *reader, _ *fixed.Part) (ok bool) {
	x, isNumber := r.float()
	return isNumber && x == 0 && !math.Signbit(x)
}

func readSmallFloat(r *reader, _ *fixed.Part) (ok bool) {
	x, isNumber := r.float()
	code, isSmall := fixed.SmallFloatCode(math.Float64bits(x), 8)
	r.in.Imm = int64(code)
	return isNumber && isSmall
}

// readShifted reads a number of some bits, which may be shifted by a multiple of those.
func readShifted(kind string, bits int64) fieldReader {
	return func(r *reader, _ *fixed.Part) bool {
		n, isNumber := r.within(0, 1<<bits-1)
		steps, isShift := r.shiftedBy(kind, bits, r.width()-bits)
		r.in.Imm, r.in.Scale = n, uint8(steps)
		return isNumber && isShift
	}
}

func readFilledByte(r *reader, p *fixed.Part) (ok bool) {
	return readShifted("msl", 8)(r, p) && (r.in.Scale == 1 || r.in.Scale == 2)
}

func (v vocabulary) read(r *reader, p *fixed.Part) (ok bool) {
	if r.Peek() == '#' || r.AtNumber() {
		return r.readImmediate(p)
	}
	r.in.Imm, ok = v[r.word()]
	return ok
}

func readSystemRegister(reads bool) fieldReader {
	names := systemRegisterNames(reads)
	return func(r *reader, p *fixed.Part) (ok bool) {
		name := r.word()
		if r.in.Imm, ok = names[name]; ok {
			return true
		}
		var op0, op1, n, m, op2 int64
		_, err := fmt.Sscanf(name, genericSystemName, &op0, &op1, &n, &m, &op2)
		r.in.Imm = systemRegister(op0, op1, n, m, op2)
		isWhole := err == nil && name == fmt.Sprintf(genericSystemName, op0, op1, n, m, op2)
		return isWhole && op0 < 4 && op1|op2 < 8 && n|m < 16 && p.Accepts(r.in.Imm, &r.in)
	}
}
