package intrinsic

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// Call is a call of an intrinsic, with a builder that stands just before it. Its pointers are integers.
type Call struct {
	*ir.Builder
	Target   mach.Target
	Name     string
	Sig      *ir.Signature
	Returns  ir.Type
	Operands []ir.Value
	Flags    ir.Flags // those of fast math
}

// Need refuses a call that is not as its intrinsic is declared in LLVM.
func (c *Call) Need(ok bool) {
	if !ok {
		ir.Refuse(c.Pos, "the arguments or the result do not suit the intrinsic %s", c.Name)
	}
}

// Lacks refuses a call for want of some target features.
func (c *Call) Lacks(features string) {
	ir.Refuse(c.Pos, "the intrinsic %s needs %s, which this function's CPU and target features lack", c.Name, features)
}

// Takes checks the number of arguments.
func (c *Call) Takes(n int) { c.Need(len(c.Operands) == n) }

// Operand returns an argument, which must be a scalar or a vector.
func (c *Call) Operand(i int) ir.Value {
	c.Need(i < len(c.Operands) && !c.Type(c.Operands[i]).IsAggregate())
	return c.Operands[i]
}

// OperandOf returns an argument, which must have a type.
func (c *Call) OperandOf(i int, t ir.Type) ir.Value {
	c.Need(c.Type(c.Operand(i)) == t)
	return c.Operands[i]
}

// Address returns an argument that must be a pointer.
func (c *Call) Address(i int) ir.Value {
	c.Need(i < len(c.Operands) && c.Sig.Params[i].Type == c.Module.Ptr(0))
	return c.Operands[i]
}

// Immediate returns an argument that must be a constant integer.
func (c *Call) Immediate(i int) uint64 {
	n, constant := c.Uint(c.Operand(i))
	if t := c.Type(c.Operands[i]); !constant || !t.IsInt() || t.IsVector() {
		ir.Refuse(c.Pos, "argument %d of %s must be a constant integer", i+1, c.Name)
	}
	return n
}

// Results returns the type of each result: none, the one, or the members of a struct.
func (c *Call) Results() []ir.Type {
	switch {
	case c.Returns == ir.Void:
		return nil
	case !c.Returns.IsAggregate():
		return []ir.Type{c.Returns}
	}
	a := c.Module.Aggregate(c.Returns)
	c.Need(!a.IsArray && len(a.Fields) > 0 && !slices.ContainsFunc(a.Fields, ir.Type.IsAggregate))
	types := slices.Clone(a.Fields)
	for i, t := range types {
		if t.IsPtr() {
			types[i] = t.AsInt()
		}
	}
	return types
}

// Join returns the value of the call, given each of its results.
func (c *Call) Join(results ...ir.Value) ir.Value {
	types := c.Results()
	c.Need(slices.EqualFunc(types, results, func(t ir.Type, v ir.Value) bool { return c.Type(v) == t }))
	if !c.Returns.IsAggregate() {
		return results[0]
	}
	whole := c.Undef(c.Returns)
	for i, v := range results {
		whole = c.Emit(ir.Inst{Op: ir.InsertValue, Type: c.Returns, Aux: uint64(i)}, whole, v)
	}
	return whole
}

// The effects that a Machine operation declares in its Flags.
const (
	Pure  ir.Flags = 0
	Reads          = ir.ReadsMemory
	// Ordered is for one that writes memory, or that has any other effect. It stays in its place even if it is unused.
	Ordered = ir.ReadsMemory | ir.WritesMemory
)

// Machine builds a Machine operation that has the Sub, Aux and effects of in, and returns its results. One without
// results returns itself. Several are a Tuple, whose registers the selector gets from Selection.Results.
func (c *Call) Machine(in ir.Inst, results []ir.Type, args ...ir.Value) []ir.Value {
	in.Op, in.Type = ir.Machine, ir.Void
	if c.Sig.Attrs&ir.StrictFP != 0 { // it follows the rounding mode, and raises exceptions
		in.Flags |= Ordered
	}
	if len(results) == 1 {
		in.Type = results[0]
	}
	if len(results) <= 1 {
		return []ir.Value{c.Emit(in, args...)}
	}
	in.Type = ir.Tuple
	tuple, values := c.Emit(in, args...), make([]ir.Value, len(results))
	for i, t := range results {
		values[i] = c.Result(t, tuple, i)
	}
	return values
}

// Generic is the rule for an intrinsic that is an arithmetic operation on operands of its result's type.
func Generic(op ir.Op) Rule {
	return func(c *Call) ir.Value {
		c.Takes(op.Arity())
		c.Need(op.IsIntArithmetic() && c.Returns.IsInt() || op.IsFloatArithmetic() && c.Returns.IsFloat())
		for i := range c.Operands {
			c.OperandOf(i, c.Returns)
		}
		return c.ApplyFlags(op, c.Flags, c.Operands...)
	}
}

// Nothing is the rule for an intrinsic that needs no instruction on this target.
func Nothing(c *Call) ir.Value {
	c.Need(c.Returns == ir.Void)
	return c.Make(ir.Nop, ir.Void)
}
