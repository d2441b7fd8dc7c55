package x86

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/intrinsic"
)

// LowerIntrinsic builds what a call of one of intrinsic_table.go stands for.
func (t *Target) LowerIntrinsic(b *ir.Builder, call ir.Value) ir.Value {
	return intrinsics.Lower(t, b, call)
}

// chooser picks the row of a family that suits a call.
type chooser func(c *intrinsic.Call) mach.Opcode

func one(op mach.Opcode) chooser { return func(*intrinsic.Call) mach.Opcode { return op } }

func packed(ops *floatOps) chooser {
	return func(c *intrinsic.Call) mach.Opcode { return ops.packed(c.Type(c.Operand(0))) }
}

func lowLane(ops *floatOps) chooser {
	return func(c *intrinsic.Call) mach.Opcode { return ops.of(c.Type(c.Operand(0)).Elem()) }
}

func ofLanes(c *intrinsic.Call, ops *laneOps, t ir.Type) mach.Opcode {
	c.Need(t.IsVector() && slices.Contains([]int{8, 16, 32, 64}, t.ElemBits()))
	return ops.of(t)
}

// byLanes goes by those of the result, and byData by those of the last argument.
func byLanes(ops *laneOps) chooser {
	return func(c *intrinsic.Call) mach.Opcode { return ofLanes(c, ops, c.Returns) }
}

func byData(ops *laneOps) chooser {
	return func(c *intrinsic.Call) mach.Opcode {
		return ofLanes(c, ops, c.Type(c.Operand(max(1, len(c.Operands))-1)))
	}
}

func converting(c *intrinsic.Call, ops *convertOps, float, integer ir.Type) mach.Opcode {
	c.Need(isFloatOrDouble(float) && isI32OrI64(integer))
	return ops.of(float, integer)
}

func fromFloat(ops *convertOps) chooser {
	return func(c *intrinsic.Call) mach.Opcode { return converting(c, ops, c.Type(c.Operand(0)), c.Returns) }
}

func fromInteger(ops *convertOps, argument int) chooser {
	return func(c *intrinsic.Call) mach.Opcode { return converting(c, ops, c.Returns, c.Type(c.Operand(argument))) }
}

// narrowing goes by the letters of the two sizes in a name such as llvm.x86.avx512.mask.pmov.qb.mem.128.
func narrowing(ops *resizeOps) chooser {
	return func(c *intrinsic.Call) mach.Opcode {
		sizes := strings.Split(c.Name, ".")[5]
		return ops[strings.IndexByte("bwdq", sizes[1])][strings.IndexByte("bwdq", sizes[0])]
	}
}

func byPointers(ops [2]mach.Opcode) chooser {
	return func(c *intrinsic.Call) mach.Opcode { return ops[either(strings.HasSuffix(c.Name, "64"), 1, 0)] }
}

// instruction is the rule for an intrinsic that is one row. It has a letter for what each argument is:
//
//	1 to 4   that source: first those of the row's layout, then the registers that it implies
//	b        both the first source and the second
//	t        the first source, which is also what fills the lanes that the mask leaves out
//	m        the address of the operand in memory
//	i, n     the immediate, or its low four bits
//	k, p     the mask, and what fills the lanes that it leaves out: without that, zeros
//	r        the rounding mode, which the call may lack
//
// A last ! says that an instruction with a result has an effect too. One without a result always has.
func instruction(choose chooser, roles string) intrinsic.Rule {
	return func(c *intrinsic.Call) ir.Value {
		u := readArguments(c, choose(c), roles)
		results := c.Results()
		c.Need(len(results) <= 1)
		if len(results) == 0 {
			return u.build()[0]
		}
		u.hasResult = len(impliedBy[u.op].defs) == 0
		if u.worksInHalves() {
			return u.buildHalves()
		}
		if !u.hasResult || bankOf(u.op, 0) != masks || c.Returns.IsVector() {
			return u.build(c.Returns)[0]
		}
		// The instruction clears the bits of its mask that stand for no lane.
		c.Need(c.Returns.IsInt())
		return c.Resize(ir.ZExt, c.Returns, c.Bitcast(ir.I8, u.build(ir.Vector(8, ir.I1))[0]))
	}
}

// flagOf is the rule for an intrinsic that is whether a condition holds after one row.
func flagOf(choose chooser, roles string, cond uint8) intrinsic.Rule {
	return func(c *intrinsic.Call) ir.Value {
		u := readArguments(c, choose(c), roles)
		u.givesCond, u.cond = true, cond
		return c.Cast(ir.ZExt, ir.I32, u.build(ir.I1)[0])
	}
}

// usage is a row with its operands, on its way to a Machine operation.
type usage struct {
	*intrinsic.Call
	directions
	imm     uint8
	effects ir.Flags
	sources []ir.Value
	// These may be None.
	address, mask, rest, carry ir.Value
}

func readArguments(c *intrinsic.Call, op mach.Opcode, roles string) *usage {
	u := &usage{Call: c, directions: directions{op: op}}
	c.Need(isRow(op))
	roles, hasEffect := strings.CutSuffix(roles, "!")
	if hasEffect || c.Returns == ir.Void {
		u.effects = intrinsic.Ordered
	}
	if len(c.Operands) < len(roles) {
		roles = strings.TrimSuffix(roles, "r")
	}
	c.Takes(len(roles))
	var sources [4]ir.Value
	for i, role := range roles {
		switch x := c.Operand(i); role {
		case 'b':
			sources[0], sources[1] = x, x
		case 't':
			sources[0], u.rest = x, x
		case 'm':
			u.address, u.effects = c.Address(i), u.effects|intrinsic.Reads
		case 'i':
			u.imm = uint8(c.Immediate(i))
		case 'n':
			u.imm = uint8(c.Immediate(i)) & 15
		case 'k':
			u.mask = either(c.IsOnes(x), ir.None, asMask(c, x))
		case 'p':
			u.rest = c.OperandOf(i, c.Returns)
		case 'r':
			u.readRounding(c.Immediate(i))
		default:
			sources[role-'1'] = x
		}
	}
	u.sources = slices.DeleteFunc(sources[:], func(x ir.Value) bool { return x == ir.None })
	return u
}

// asMask returns a mask that is given as one, or as the bits of an integer.
func asMask(c *intrinsic.Call, x ir.Value) ir.Value {
	t := c.Type(x)
	if t.IsVector() {
		c.Need(t.IsBool())
		return x
	}
	c.Need(t.IsInt() && t.Bits() >= 8 && t.Bits() <= 64)
	return c.Bitcast(ir.Vector(t.Bits(), ir.I1), x)
}

// readRounding takes _MM_FROUND_CUR_DIRECTION, or _MM_FROUND_NO_EXC with a direction.
func (u *usage) readRounding(mode uint64) {
	const noExceptions = 8
	switch r := &rows[u.op]; {
	case mode == currentRounding:
	case r.is(rounds) && mode&^3 == noExceptions:
		u.rounding = toNearest + uint8(mode&3)
	case r.is(quiets) && mode&^currentRounding == noExceptions:
		u.rounding = onlyQuiet
	default:
		ir.Refuse(u.Pos, "the intrinsic %s has no rounding mode %d", u.Name, mode)
	}
}

// build returns the results of the Machine operation.
func (u *usage) build(results ...ir.Type) []ir.Value {
	u.size = u.sizeFor(results)
	u.checkFeatures()
	u.checkTypes(results)
	args := u.sources
	if u.address != ir.None {
		args, u.hasAddress = append([]ir.Value{u.address}, args...), true
	}
	if u.mask != ir.None {
		args, u.masked = append(args, u.mask), true
		u.merges = u.rest != ir.None && !u.IsZero(u.rest) && u.Op(u.rest) != ir.Undef
	}
	if u.merges {
		args = append(args, u.rest)
	}
	if u.carry != ir.None {
		args, u.takesCarry = append(args, u.carry), true
	}
	in := ir.Inst{Sub: u.imm, Flags: u.effects, Aux: u.pack()}
	if u.isOrdinary() {
		in.Aux = uint64(u.op)
	}
	return u.Machine(in, results, args...)
}

// worksInHalves reports whether a function with only a part of AVX-512 can do a row of 512 bits as two of 256.
func (u *usage) worksInHalves() bool {
	t, r := u.Target.(*Target), &rows[u.op]
	isBlockwise := !r.is(atLeast256|halfReg) && r.extent >= whole && r.is(simd)
	isPlain := u.mask == ir.None && u.rounding == 0 && u.Returns.IsVector() && u.Returns.Lanes()%2 == 0
	return u.Returns.Bytes() == 64 && t.vectorBytes < 64 && isBlockwise && isPlain && t.offers(u.op, 32)
}

func (u *usage) buildHalves() ir.Value {
	var halves [2]ir.Value
	for i := range halves {
		half := *u
		half.sources = slices.Clone(u.sources)
		for j, x := range u.sources {
			if lanes := u.Type(x).Lanes() / 2; u.Type(x).Bytes() == 64 && lanes > 0 { // and so is no count of a shift
				half.sources[j] = u.Subvector(x, i*lanes, lanes)
			}
		}
		halves[i] = half.build(u.Returns.Halved())[0]
	}
	return u.Concat(halves[0], halves[1])
}

// isOrdinary reports whether the operation is as those that lowering makes, and so can take a mask from a Select.
func (u *usage) isOrdinary() bool {
	r := &rows[u.op]
	_, implies := impliedBy[u.op]
	hasOnlySources := u.directions == directions{op: u.op, size: u.size, hasResult: true}
	return hasOnlySources && !implies && r.is(simd) && !r.is(only128) && bankOf(u.op, 0) != masks
}

func (u *usage) sizeFor(results []ir.Type) uint8 {
	r, widest := &rows[u.op], 0
	for _, t := range results {
		widest = max(widest, t.Bytes())
	}
	for _, x := range u.sources {
		widest = max(widest, u.Type(x).Bytes())
	}
	switch {
	case r.is(simd) || isLegacyVector(r):
		return uint8(min(max(16, widest), 128))
	case r.is(sized|maskSized) && len(u.sources) > 0:
		return uint8(u.Type(u.sources[len(u.sources)-1]).Bytes())
	case r.is(sized):
		return uint8(results[0].Bytes())
	}
	return 4
}

func (u *usage) checkFeatures() {
	t, r := u.Target.(*Target), &rows[u.op]
	needs := r.needs
	switch {
	case r.is(evexOnly) || u.size == 64 || u.mask != ir.None || u.rounding != 0:
		needs |= avx512
	case r.is(simd) && u.size == 32:
		needs |= either(r.is(integer), avx2, avx)
	}
	if u.size > 16 {
		needs |= wideNeeds(r)
	}
	if missing := needs &^ t.features; missing != 0 {
		names := strings.Join(extensions.Names(missing), " and ")
		u.Lacks(either(missing&avx512 != 0, "AVX-512 with all of F, BW, DQ and VL", names))
	}
	if int(u.size) > t.vectorBytes && u.size == 64 {
		u.Lacks(`512-bit registers ("min-legal-vector-width"="512")`)
	}
	u.Need(!r.is(simd) || t.offers(u.op, int(u.size)))
	u.Need(!r.is(sized|maskSized) || slices.Contains(t.sizesOf(u.op), u.size))
	u.Need(u.rounding == 0 || u.size == 64 || r.is(only128))
}

// checkTypes makes sure that each value is in the kind of register that the row has in its place.
func (u *usage) checkTypes(results []ir.Type) {
	t, r := u.Target.(*Target), &rows[u.op]
	fits := func(ty ir.Type, bank mach.Class) bool {
		class := t.ClassOf(ty)
		return t.Holds(ty) && (class == bank || isVectorClass(class) && bank == vec128)
	}
	var banks []mach.Class
	for i, f := range r.layout[:r.layout.count()] {
		if f != rmField || u.address == ir.None {
			banks = append(banks, bankOf(u.op, i))
		}
	}
	for _, reg := range impliedBy[u.op].uses {
		banks = append(banks, either(isGPR(reg), gpr, vec128))
	}
	if u.hasResult {
		u.Need(len(banks) > 0 && fits(results[0], banks[0]))
		banks = banks[1:]
	} else if defs := impliedBy[u.op].defs; len(results) > 0 && !u.givesCond {
		u.Need(fits(results[0], either(isGPR(defs[0]), gpr, vec128)))
	}
	u.Need(slices.EqualFunc(u.sources, banks, func(x ir.Value, bank mach.Class) bool { return fits(u.Type(x), bank) }))
	u.Need(u.mask == ir.None || t.Holds(u.Type(u.mask)))
}
