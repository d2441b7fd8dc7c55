package aarch64

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/target/intrinsic"
)

// The rules here are for the intrinsics that concern the state of the processor and of memory.

func readSystem(c *intrinsic.Call, name string, effects ir.Flags) ir.Value {
	register := c.Int(ir.I32, systemRegisterNames(true)[name])
	return useWith(c, effects, "mrs", []ir.Type{ir.I64}, register)[0]
}

func writeSystem(c *intrinsic.Call, name string, x ir.Value) ir.Value {
	return use(c, "msr", nil, c.Int(ir.I32, writableRegisters[name]), x)[0]
}

func readingSystem(name string, effects ir.Flags) intrinsic.Rule {
	return func(c *intrinsic.Call) ir.Value {
		c.Takes(0)
		return readSystem(c, name, effects)
	}
}

func writingSystem(name string) intrinsic.Rule {
	return func(c *intrinsic.Call) ir.Value {
		c.Takes(1)
		return writeSystem(c, name, c.Operand(0))
	}
}

// roundingShift is where FPCR has the two bits of the rounding mode. They count to nearest, up, down and toward zero.
// C starts the same cycle one place earlier, with toward zero.
const roundingShift = 22

func getRounding(c *intrinsic.Call) ir.Value {
	c.Takes(0)
	control := c.Cast(ir.Trunc, ir.I32, readSystem(c, "fpcr", intrinsic.Ordered))
	return c.ApplyInt(ir.And, c.ApplyInt(ir.Add, c.ApplyInt(ir.LShr, control, roundingShift), 1), 3)
}

func setRounding(c *intrinsic.Call) ir.Value {
	c.Takes(1)
	mode := c.Cast(ir.ZExt, ir.I64, c.ApplyInt(ir.And, c.ApplyInt(ir.Add, c.OperandOf(0, ir.I32), -1), 3))
	others := c.ApplyInt(ir.And, readSystem(c, "fpcr", intrinsic.Ordered), ^(3 << roundingShift))
	return writeSystem(c, "fpcr", c.Apply(ir.Or, others, c.ApplyInt(ir.Shl, mode, roundingShift)))
}

// clearCache calls the compiler's library, which knows the sizes of the lines and what the system allows.
func clearCache(c *intrinsic.Call) ir.Value {
	c.Takes(2)
	sig := ir.NewSignature(ir.Void, ir.I64, ir.I64)
	return c.Call(sig, c.Extern(ir.I64, "__clear_cache"), c.Address(0), c.Address(1))
}

// prefetching takes whether it is for a store, the level of the cache, whether the data streams, and whether it is data.
func prefetching(c *intrinsic.Call) ir.Value {
	c.Takes(5)
	stores, level, streams, isData := c.Immediate(1), c.Immediate(2), c.Immediate(3), c.Immediate(4)
	c.Need(stores|streams|isData <= 1 && level <= 3)
	kind := stores<<4 | (1-isData)<<3 | level<<1 | streams
	return use(c, "prfum", nil, c.Int(ir.I32, int64(kind)), c.Address(0))[0]
}

// exclusiveForm returns the mnemonic and the type of register for an exclusive access through an argument.
func exclusiveForm(c *intrinsic.Call, stem string, pointer int) (mnemonic string, t ir.Type) {
	c.Takes(pointer + 1)
	c.Address(pointer)
	switch c.Sig.Params[pointer].Pointee {
	case ir.I8:
		return stem + "b", ir.I32
	case ir.I16:
		return stem + "h", ir.I32
	case ir.I32:
		return stem, ir.I32
	}
	c.Need(c.Sig.Params[pointer].Pointee == ir.I64)
	return stem, ir.I64
}

func loadingExclusive(stem string) intrinsic.Rule {
	return func(c *intrinsic.Call) ir.Value {
		mnemonic, t := exclusiveForm(c, stem, 0)
		return c.Resize(ir.ZExt, ir.I64, useWith(c, intrinsic.Ordered, mnemonic, []ir.Type{t}, c.Address(0))[0])
	}
}

func storingExclusive(stem string) intrinsic.Rule {
	return func(c *intrinsic.Call) ir.Value {
		mnemonic, t := exclusiveForm(c, stem, 1)
		return useOnce(c, mnemonic, ir.I32, c.Resize(ir.ZExt, t, c.OperandOf(0, ir.I64)), c.Address(1))
	}
}

// ordered is instruction for one that has an effect beside its results.
func ordered(mnemonic string) intrinsic.Rule {
	return func(c *intrinsic.Call) ir.Value {
		return deliver(c, useWith(c, intrinsic.Ordered, mnemonic, c.Results(), c.Operands...))
	}
}

// countingSigns counts the bits below the sign that equal it. The count is an i32 for either width.
func countingSigns(c *intrinsic.Call) ir.Value {
	c.Takes(1)
	t := c.Type(c.Operand(0))
	c.Need(isWord(t))
	return c.Resize(ir.ZExt, ir.I32, useOnce(c, "cls", t, c.Operand(0)))
}
