package aarch64

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/target/fixed"
	"github.com/weft/weft/internal/target/intrinsic"
	"github.com/weft/weft/internal/target/neon"
)

// LowerIntrinsic builds what a call of one of intrinsic_table.go stands for.
func (t *Target) LowerIntrinsic(b *ir.Builder, call ir.Value) ir.Value {
	return intrinsics.Lower(t, b, call)
}

// instruction is the rule for an intrinsic that is one instruction, whose operands are its results and its arguments in
// the same order. Their types choose among the forms of the mnemonic.
func instruction(mnemonic string) intrinsic.Rule {
	return func(c *intrinsic.Call) ir.Value { return deliver(c, use(c, mnemonic, c.Results(), c.Operands...)) }
}

// deliver returns the value of a call, given what use returns.
func deliver(c *intrinsic.Call, results []ir.Value) ir.Value {
	if c.Returns == ir.Void {
		return results[0]
	}
	return c.Join(results...)
}

// use builds the form of a mnemonic that has some results and sources. One without results returns itself.
func use(c *intrinsic.Call, mnemonic string, results []ir.Type, sources ...ir.Value) []ir.Value {
	return useWith(c, intrinsic.Pure, mnemonic, results, sources...)
}

// useOnce is use for one result.
func useOnce(c *intrinsic.Call, mnemonic string, result ir.Type, sources ...ir.Value) ir.Value {
	return use(c, mnemonic, []ir.Type{result}, sources...)[0]
}

// useWith is use for an instruction that has effects beside those that its row states.
func useWith(c *intrinsic.Call, effects ir.Flags, mnemonic string, results []ir.Type, sources ...ir.Value) []ir.Value {
	o, found := operationFor(c.Func, mnemonic, signature{results, sources})
	c.Need(found)
	r := o.row()
	c.Need((len(results) == 0) == (r.Is(fixed.NoResult) || len(o.slots()) == 0))
	if missing := r.Needs &^ c.Target.(*Target).Features; missing != 0 {
		c.Lacks(strings.Join(extensions.Names(missing), " and "))
	}
	switch {
	case r.Is(fixed.Stores) || len(results) == 0:
		effects |= intrinsic.Ordered
	case r.Is(fixed.Loads):
		effects |= intrinsic.Reads
	}

	held := o.heldTypes(c.Func, results)
	for i, x := range o.sources {
		o.sources[i] = asHeld(c, held[len(results)+i], x)
	}
	d := directions{form: o.form, results: uint8(len(results)), imm: uint16(o.imm)}
	values := c.Machine(ir.Inst{Flags: effects, Aux: d.pack()}, held[:len(results)], o.sources...)
	for i, t := range results {
		values[i] = c.Bitcast(t, values[i])
	}
	return values
}

var floatOfBytes = [...]ir.Type{2: ir.Half, 4: ir.Float, 8: ir.Double}

// heldTypes returns the type as which each result and each source is in its register. One lane by itself is a float if
// the register is a vector's.
func (o operation) heldTypes(f *ir.Func, results []ir.Type) []ir.Type {
	types := slices.Clone(results)
	for _, x := range o.sources {
		types = append(types, f.Type(x))
	}
	rest := types
	for _, s := range o.slots() {
		for i, t := range rest[:s.count] {
			if t.Lanes() == 1 && !s.isGeneral() {
				rest[i] = floatOfBytes[t.Bytes()]
			}
		}
		rest = rest[s.count:]
	}
	return types
}

// asHeld returns x as a type of the same size. A lane of a vector does not pass through a general register for that.
func asHeld(c *intrinsic.Call, t ir.Type, x ir.Value) ir.Value {
	if c.Type(x) == t || c.Op(x) != ir.ExtractLane {
		return c.Bitcast(t, x)
	}
	from, lane := c.Resolve(c.Arg(x, 0)), c.Resolve(c.Arg(x, 1))
	return c.Make(ir.ExtractLane, t, c.Bitcast(c.Type(from).WithElem(t), from), lane)
}

// isVector reports whether t has several lanes, and fills half of a register or all of it.
func isVector(t ir.Type) bool { return neon.Holds(t) && t.Bytes() >= 8 }

// generic is the rule for an intrinsic that is an operation of the IR. On one lane its instruction is better.
func generic(op ir.Op, mnemonic string) intrinsic.Rule {
	return func(c *intrinsic.Call) ir.Value {
		if c.Returns.Lanes() == 1 {
			return instruction(mnemonic)(c)
		}
		return intrinsic.Generic(op)(c)
	}
}

// shared is the rule for an intrinsic that is an operation of package neon, which fuses it with others.
func shared(op neon.Op) intrinsic.Rule {
	return func(c *intrinsic.Call) ir.Value {
		o, found := operationFor(c.Func, table.Row(neonRows[op]).Name(), signature{c.Results(), c.Operands})
		c.Need(found && o.op == neonRows[op] && c.Returns.IsInt())
		return c.Machine(ir.Inst{Aux: uint64(op)}, c.Results(), c.Operands...)[0]
	}
}

// narrowing is the rule for a truncation that saturates.
func narrowing(op ir.Op) intrinsic.Rule {
	return func(c *intrinsic.Call) ir.Value {
		c.Takes(1)
		c.Need(isVector(c.Returns) && c.Returns.IsInt() && c.Returns.ElemBits() <= 32)
		return c.Cast(op, c.Returns, c.OperandOf(0, c.Returns.WithBits(2*c.Returns.ElemBits())))
	}
}

// shifting is the rule for a shift by a signed count in each lane. Where all have the same constant, it takes the
// instruction that shifts left or right by an immediate, if it is given one.
func shifting(byLanes, left, right string) intrinsic.Rule {
	return func(c *intrinsic.Call) ir.Value {
		c.Takes(2)
		x, count := c.OperandOf(0, c.Returns), c.OperandOf(1, c.Returns)
		width := int64(c.Returns.ElemBits())
		switch n, constant := sameInAllLanes(c, count); {
		case constant && n >= 0 && n < width && left != "":
			return useOnce(c, left, c.Returns, x, c.Int(ir.I32, n))
		case constant && n < 0 && n >= -width && right != "":
			return useOnce(c, right, c.Returns, x, c.Int(ir.I32, -n))
		}
		return useOnce(c, byLanes, c.Returns, x, count)
	}
}

// sameInAllLanes returns the constant that each lane of v is, but for those that are undefined.
func sameInAllLanes(c *intrinsic.Call, v ir.Value) (n int64, ok bool) {
	if c.Op(v) != ir.ConstList {
		return c.Sint(v)
	}
	lanes := slices.DeleteFunc(slices.Clone(c.Args(v)), func(lane ir.Value) bool { return c.Op(lane) == ir.Undef })
	if len(slices.Compact(lanes)) != 1 {
		return 0, false
	}
	return c.Sint(lanes[0])
}

// reducing is the rule for a reduction of integers. LLVM fills its result up to 32 bits with zeros, whatever its sign.
func reducing(op ir.Op) intrinsic.Rule {
	return func(c *intrinsic.Call) ir.Value {
		c.Takes(1)
		t := c.Type(c.Operand(0))
		c.Need(isVector(t) && t.IsInt() && isWord(c.Returns))
		return c.Resize(ir.ZExt, c.Returns, c.Reduce(op, 0, c.Operand(0)))
	}
}

// summingLong adds all lanes in twice their width. Two lanes are a pair.
func summingLong(across, pairwise string) intrinsic.Rule {
	return func(c *intrinsic.Call) ir.Value {
		c.Takes(1)
		t, mnemonic := c.Type(c.Operand(0)), across
		c.Need(isVector(t) && isWord(c.Returns))
		if t.Lanes() == 2 {
			mnemonic = pairwise
		}
		return c.Resize(ir.ZExt, c.Returns, useOnce(c, mnemonic, ir.Int(2*t.ElemBits()), c.Operand(0)))
	}
}

// acrossFloats is the rule for the greatest or the least lane. Two lanes are a pair.
func acrossFloats(stem string) intrinsic.Rule {
	return func(c *intrinsic.Call) ir.Value {
		if c.Type(c.Operand(0)).Lanes() == 2 {
			return instruction(stem + "p")(c)
		}
		return instruction(stem + "v")(c)
	}
}

// summingFloats adds neighbours until one lane is left. That order decides how the sum rounds.
func summingFloats(c *intrinsic.Call) ir.Value {
	c.Takes(1)
	x := c.Operand(0)
	c.Need(isVector(c.Type(x)))
	for lanes := c.Type(x).Lanes(); lanes > 2; lanes /= 2 {
		x = useOnce(c, "faddp", c.Type(x), x, x)
	}
	return useOnce(c, "faddp", c.Returns, c.Subvector(x, 0, 2))
}

// inHalfRegister is the rule for an instruction that may have a half beside an integer. LLVM then calls the integer an
// i32 or an i64, though the instruction has 16 bits of it.
func inHalfRegister(mnemonic string) intrinsic.Rule {
	return func(c *intrinsic.Call) ir.Value {
		switch x := c.Operand(0); {
		case c.Type(x) == ir.Half && isWord(c.Returns):
			return c.Cast(ir.ZExt, c.Returns, useOnce(c, mnemonic, ir.I16, c.Operands...))
		case c.Returns == ir.Half && isWord(c.Type(x)):
			c.Operands[0] = c.Cast(ir.Trunc, ir.I16, x)
		}
		return instruction(mnemonic)(c)
	}
}

// convertingHalves is the rule for a conversion of four halves, which LLVM calls integers.
func convertingHalves(op ir.Op) intrinsic.Rule {
	return func(c *intrinsic.Call) ir.Value {
		c.Takes(1)
		halves, floats := ir.Vector(4, ir.Half), ir.Vector(4, ir.Float)
		if op == ir.FPExt {
			return c.Cast(op, floats, c.Bitcast(halves, c.OperandOf(0, halves.AsInt())))
		}
		return c.Bitcast(halves.AsInt(), c.Cast(op, halves, c.OperandOf(0, floats)))
	}
}

// turning is the rule for arithmetic on complex numbers, one of which is rotated by some degrees.
func turning(mnemonic string, degrees int64) intrinsic.Rule {
	return func(c *intrinsic.Call) ir.Value {
		c.Operands = append(c.Operands, c.Int(ir.I32, degrees))
		return instruction(mnemonic)(c)
	}
}

// onBytes is the rule for logic on three vectors, whose instruction is written with lanes of bytes.
func onBytes(mnemonic string) intrinsic.Rule {
	return func(c *intrinsic.Call) ir.Value {
		bytes := ir.Vector(16, ir.I8)
		c.Need(isVector(c.Returns) && c.Returns.Bits() == bytes.Bits())
		for i := range c.Operands {
			c.Operands[i] = c.Bitcast(bytes, c.OperandOf(i, c.Returns))
		}
		return c.Bitcast(c.Returns, useOnce(c, mnemonic, bytes, c.Operands...))
	}
}

// interleaving is the rule for an access of fields. Those of one lane each lie one after another, and have no
// instruction of their own.
func interleaving(mnemonic string) intrinsic.Rule {
	return func(c *intrinsic.Call) ir.Value {
		field := c.Type(c.Operand(0))
		if results := c.Results(); len(results) > 0 {
			field = results[0]
		}
		if field.Lanes() == 1 {
			return instruction(mnemonic[:2] + "1")(c)
		}
		return instruction(mnemonic)(c)
	}
}
