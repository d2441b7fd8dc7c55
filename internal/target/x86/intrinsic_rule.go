package x86

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/intrinsic"
)

// The rules here are for the intrinsics that are generic operations, or more than their row alone.

func targetOf(c *intrinsic.Call) *Target { return c.Target.(*Target) }

// wholeVector returns an argument that must fill a register with lanes of ordinary size.
func wholeVector(c *intrinsic.Call, i int) ir.Value {
	t := c.Type(c.Operand(i))
	c.Need(t.IsVector() && !t.IsScalable() && slices.Contains([]int{8, 16, 32, 64}, t.ElemBits()))
	c.Need(slices.Contains([]int{16, 32, 64}, t.Bytes()))
	return c.Operands[i]
}

func comparingFloats(choose chooser) intrinsic.Rule {
	return func(c *intrinsic.Call) ir.Value {
		if c.Immediate(2) >= 8 && !targetOf(c).has(avx) {
			c.Lacks("avx")
		}
		return instruction(choose, "12i")(c)
	}
}

// comparingLowLanes is comiss, or ucomiss, which does not raise invalid for a quiet NaN.
func comparingLowLanes(p ir.Pred) intrinsic.Rule {
	return func(c *intrinsic.Call) ir.Value {
		c.Takes(2)
		x := wholeVector(c, 0)
		c.Need(isFloatOrDouble(c.Type(x)))
		in := ir.Inst{Op: ir.FCmp, Sub: uint8(p), Type: ir.I1}
		if !strings.Contains(c.Name, "ucomi") {
			in.Flags = ir.Signaling
		}
		return c.Cast(ir.ZExt, ir.I32, c.Emit(in, c.Extract(x, 0), c.Extract(c.OperandOf(1, c.Type(x)), 0)))
	}
}

func signsOfLanes(c *intrinsic.Call) ir.Value {
	c.Takes(1)
	x := wholeVector(c, 0)
	c.Need(c.Type(x).Lanes() <= 32)
	return c.Make(ir.SignMask, ir.I32, c.Bitcast(c.Type(x).AsInt(), x))
}

func blendingBySigns(c *intrinsic.Call) ir.Value {
	if t := targetOf(c); t.has(avx) || c.Returns.Bytes() != 16 {
		return instruction(byLanes(&BLENDV), "123")(c)
	}
	if !targetOf(c).has(sse41) {
		c.Lacks("sse4.1")
	}
	c.Takes(3)
	op := ofLanes(c, &BLENDV0, c.Returns)
	c.Need(isRow(op))
	x, y, mask := c.OperandOf(0, c.Returns), c.OperandOf(1, c.Returns), c.OperandOf(2, c.Returns)
	return lowering{c.Builder, targetOf(c)}.row(op, x, y, mask)
}

// alternatingMultiplyAdd has an instruction of its own for an addend that is negated.
func alternatingMultiplyAdd(c *intrinsic.Call) ir.Value {
	ops := &FMADDSUB
	if addend := c.Operand(2); c.Op(addend) == ir.FNeg {
		ops, c.Operands[2] = &FMSUBADD, c.Resolve(c.Arg(addend, 0))
	}
	return instruction(packed(&ops[order213]), "123r")(c)
}

// shifting shifts every lane by an i32. Unlike in the generic operation, a count may be too large: it shifts all out.
func shifting(op ir.Op, byCount *laneOps) intrinsic.Rule {
	return func(c *intrinsic.Call) ir.Value {
		c.Takes(2)
		x, count := wholeVector(c, 0), c.OperandOf(1, ir.I32)
		c.Need(c.Type(x).IsInt())
		last := uint64(c.Type(x).ElemBits() - 1)
		switch n, constant := c.Uint(count); {
		case constant && n > last && op != ir.AShr:
			return c.Zero(c.Type(x))
		case constant:
			return c.ApplyInt(op, x, int64(min(n, last)))
		}
		// movd clears the lanes above the count.
		c.Operands[1] = lowering{c.Builder, targetOf(c)}.machine(MOVIN.at(4), ir.Vector(4, ir.I32), 0, count)
		return instruction(byLanes(byCount), "12")(c)
	}
}

// ternaryLogic needs no more than AVX-512F, so without the rest it is built of the operations that its table is.
func ternaryLogic(c *intrinsic.Call) ir.Value {
	if targetOf(c).has(avx512) {
		return instruction(byLanes(&PTERNLOG), "123i")(c)
	}
	c.Takes(4)
	c.Need(c.Type(wholeVector(c, 0)).IsInt())
	inputs := []ir.Value{c.OperandOf(0, c.Returns), c.OperandOf(1, c.Returns), c.OperandOf(2, c.Returns)}
	return fromTruthTable(c, uint8(c.Immediate(3)), inputs)
}

// fromTruthTable takes a table apart by its first input x, as f = f(0) ^ x & (f(0) ^ f(1)).
func fromTruthTable(c *intrinsic.Call, table uint8, inputs []ir.Value) ir.Value {
	if len(inputs) == 0 {
		return c.Int(c.Returns, -int64(table&1))
	}
	half := 1 << (len(inputs) - 1)
	low, high := table&(1<<half-1), table>>half
	change := c.Apply(ir.And, inputs[0], fromTruthTable(c, low^high, inputs[1:]))
	return c.Apply(ir.Xor, change, fromTruthTable(c, low, inputs[1:]))
}

func broadcastingMask(c *intrinsic.Call) ir.Value {
	c.Takes(1)
	bits := c.Operand(0)
	c.Need(c.Returns.IsVector() && isI32OrI64(c.Returns) && (c.Type(bits) == ir.I8 || c.Type(bits) == ir.I16))
	return c.Splat(c.Returns, c.Cast(ir.ZExt, c.Returns.Elem(), bits))
}

// indexed is the arguments that a gather and a scatter share. Either vector may have more lanes than are used.
type indexed struct {
	base, indices, data, mask ir.Value
	access                    ir.Access
}

func readIndexed(c *intrinsic.Call, base, indices, data, mask int) indexed {
	c.Takes(5)
	x := indexed{base: c.Address(base), indices: wholeVector(c, indices), data: wholeVector(c, data)}
	x.mask = c.Operand(mask)
	scale, lanes := c.Immediate(4), min(c.Type(x.indices).Lanes(), c.Type(x.data).Lanes())
	c.Need(isI32OrI64(c.Type(x.indices)) && isScale(int64(scale)))
	if t := c.Type(x.mask); t.IsVector() && !t.IsBool() { // AVX2 takes the signs of lanes
		x.mask = c.CmpInt(ir.SLT, c.Bitcast(t.AsInt(), c.OperandOf(mask, c.Type(x.data))), 0)
	}
	x.mask = asMask(c, x.mask)
	c.Need(c.Type(x.mask).Lanes() >= lanes)
	x.indices, x.data = c.Subvector(x.indices, 0, lanes), c.Subvector(x.data, 0, lanes)
	x.mask = c.Subvector(x.mask, 0, lanes)
	x.access.Scale = uint8(scale)
	return x
}

func gathering(c *intrinsic.Call) ir.Value {
	x := readIndexed(c, 1, 2, 0, 3)
	t := c.Type(x.data)
	lanes := c.Memory(ir.Gather, t, 1, x.access, x.base, x.indices, x.mask, x.data)
	if t != c.Returns {
		return c.Concat(lanes, c.Zero(t))
	}
	return lanes
}

func scattering(c *intrinsic.Call) ir.Value {
	x := readIndexed(c, 0, 2, 3, 1)
	return c.Memory(ir.Scatter, ir.Void, 1, x.access, x.base, x.indices, x.data, x.mask)
}

// withCarry adds or subtracts with a carry that is set unless its byte is 0, and returns the next carry first.
func withCarry(without, with *aluOps) intrinsic.Rule {
	return func(c *intrinsic.Call) ir.Value {
		c.Takes(3)
		x := c.Operand(1)
		u := &usage{Call: c, sources: []ir.Value{x, c.OperandOf(2, c.Type(x))}}
		u.directions = directions{op: without.reg, hasResult: true, givesCond: true, cond: condB}
		if carry := c.OperandOf(0, ir.I8); !c.IsZero(carry) {
			u.op, u.carry = with.reg, carry
		}
		results := u.build(c.Type(x), ir.I1)
		return c.Join(c.Cast(ir.ZExt, ir.I8, results[1]), results[0])
	}
}

// drawing returns a random number, and whether there was one.
func drawing(op mach.Opcode) intrinsic.Rule {
	return func(c *intrinsic.Call) ir.Value {
		u := readArguments(c, op, "!")
		u.hasResult, u.givesCond, u.cond = true, true, condB
		c.Need(len(c.Results()) == 2)
		results := u.build(c.Results()[0], ir.I1)
		return c.Join(results[0], c.Cast(ir.ZExt, ir.I32, results[1]))
	}
}

// inTwoHalves reads a counter or a register of the system from %edx and %eax. A second result is %ecx.
func inTwoHalves(op mach.Opcode) intrinsic.Rule {
	return func(c *intrinsic.Call) ir.Value {
		more := impliedBy[op]
		u := readArguments(c, op, "1"[:len(more.uses)]+"!")
		parts := u.build([]ir.Type{ir.I64, ir.I64, ir.I32}[:len(more.defs)]...) // it clears their upper halves
		parts[1] = c.ApplyFlags(ir.Or, ir.Disjoint, c.ApplyInt(ir.Shl, parts[1], 32), parts[0])
		return c.Join(parts[1:]...)
	}
}

// onAddress builds an instruction whose only operand is in memory.
func onAddress(c *intrinsic.Call, op mach.Opcode, address ir.Value) ir.Value {
	d := directions{op: op, size: 4, hasAddress: true}
	return c.Machine(ir.Inst{Flags: intrinsic.Ordered, Aux: d.pack()}, nil, address)[0]
}

// threadPointer reads the first word of the thread's control block, which points at itself.
func threadPointer(c *intrinsic.Call) ir.Value {
	c.Takes(0)
	d := directions{op: MOV, size: 8, hasResult: true, hasAddress: true, inThread: true}
	return c.Machine(ir.Inst{Flags: intrinsic.Reads, Aux: d.pack()}, []ir.Type{ir.I64}, c.Zero(ir.I64))[0]
}

// The two bits of the rounding mode in the x87 control word and in MXCSR. They count to nearest, down, up and toward
// zero, where C counts toward zero, to nearest, up and down.
const (
	x87RoundingShift, sseRoundingShift = 10, 13

	modesOfC   = 0b00_10_11_01 // by the processor's number
	modesOfCPU = 0b01_10_00_11 // by C's
)

func translateMode(c *intrinsic.Call, table int64, mode ir.Value) ir.Value {
	shift := c.ApplyInt(ir.Shl, c.ApplyInt(ir.And, mode, 3), 1)
	return c.ApplyInt(ir.And, c.Apply(ir.LShr, c.Int(ir.I32, table), shift), 3)
}

func getRounding(c *intrinsic.Call) ir.Value {
	c.Takes(0)
	slot := c.Alloca(ir.I64, 2, 2)
	onAddress(c, FNSTCW, slot)
	word := c.Cast(ir.ZExt, ir.I32, c.Load(ir.I16, slot, 2))
	return translateMode(c, modesOfC, c.ApplyInt(ir.LShr, word, x87RoundingShift))
}

func setRounding(c *intrinsic.Call) ir.Value {
	c.Takes(1)
	mode, slot := translateMode(c, modesOfCPU, c.OperandOf(0, ir.I32)), c.Alloca(ir.I64, 4, 4)
	change := func(save, restore mach.Opcode, t ir.Type, shift int64) ir.Value {
		onAddress(c, save, slot)
		others := c.ApplyInt(ir.And, c.Load(t, slot, 4), ^(3 << shift))
		c.Store(slot, c.Apply(ir.Or, others, c.Resize(ir.ZExt, t, c.ApplyInt(ir.Shl, mode, shift))), 4)
		return onAddress(c, restore, slot)
	}
	change(FNSTCW, FLDCW, ir.I16, x87RoundingShift)
	return change(STMXCSR, LDMXCSR, ir.I32, sseRoundingShift)
}
