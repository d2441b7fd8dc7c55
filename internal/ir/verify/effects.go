package verify

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

func masks(mask, t ir.Type) bool { return t.IsVector() && mask == t.AsBool() }

func (c *Verifier) access() bool {
	t := c.in.Type
	switch c.in.Op {
	case ir.Load:
		return t != ir.Void && c.atomic(t, ir.Release, ir.AcqRel)
	case ir.Store:
		return t == ir.Void && c.atomic(c.arg(1), ir.Acquire, ir.AcqRel)
	case ir.MaskedLoad, ir.ExpandLoad:
		return masks(c.arg(1), t) && c.arg(2) == t
	case ir.MaskedStore, ir.CompressStore:
		return t == ir.Void && masks(c.arg(2), c.arg(1))
	case ir.Gather:
		return c.arg(1).IsInt() && sameShape(c.arg(1), t) && masks(c.arg(2), t) && c.arg(3) == t
	case ir.Scatter:
		return t == ir.Void && c.arg(1).IsInt() && sameShape(c.arg(1), c.arg(2)) && masks(c.arg(3), c.arg(2))
	case ir.AtomicRMW:
		update := c.in.Access().Update
		ofFloats := update.IsFloat()
		return c.arg(1) == t && (update == ir.UpdateXchg || ofFloats && t.IsFloat() || !ofFloats && isInteger(t)) &&
			c.atomic(t, ir.Unordered)
	case ir.CmpXchg:
		return c.arg(1) == t && c.arg(2) == t && (isInteger(t) || isPointer(t)) && c.atomic(t, ir.Unordered)
	case ir.MemSet:
		return t == ir.Void && c.arg(1) == ir.I8 && isInteger(c.arg(2))
	}
	return t == ir.Void && isPointer(c.arg(1)) && isInteger(c.arg(2))
}

// atomic checks the type and the order of an access, if it is atomic.
func (c *Verifier) atomic(t ir.Type, never ...ir.Ordering) bool {
	order := c.in.Access().Ordering
	if order == ir.NotAtomic {
		return true
	}
	if slices.Contains(never, order) {
		c.fail("%s cannot have this memory order", c.in.Op)
	}
	return hasLanes(t) && !t.IsScalable() && t.Bits() >= 8 && ir.IsPow2(t.Bits())
}

func (c *Verifier) effect() bool {
	t := c.in.Type
	switch c.in.Op {
	case ir.Alloca, ir.StackSave:
		return isPointer(t)
	case ir.DynAlloca:
		return isPointer(t) && isInteger(c.arg(0))
	case ir.LifetimeStart, ir.LifetimeEnd, ir.StackRestore, ir.Prefetch:
		return t == ir.Void && isPointer(c.arg(0))
	case ir.VaStart:
		if !c.f.Sig.Variadic {
			c.fail("va_start stands in a function without variadic arguments")
		}
		return t == ir.Void && isPointer(c.arg(0))
	case ir.VaCopy:
		return t == ir.Void && isPointer(c.arg(0)) && isPointer(c.arg(1))
	case ir.VaArg:
		return t != ir.Void && isPointer(c.arg(0))
	case ir.Call:
		return c.call()
	case ir.Asm:
		sig := c.f.Signature(c.v)
		return sig.Assembly != nil && c.passes(sig, 0)
	case ir.LandingPad:
		return c.landingPad()
	case ir.Fence:
		if !c.in.Access().Ordering.Synchronizes() {
			c.fail("a fence must be acquire, release, acq_rel or seq_cst")
		}
	case ir.Constrained:
		return c.constrained()
	case ir.Opaque:
		return c.arg(0) == t
	}
	return t == ir.Void
}

// constrained checks the types of the operation that a Constrained instruction computes.
func (c *Verifier) constrained() bool {
	plain := c.in.Unconstrained()
	if !plain.HasConstrainedForm() || plain.Op.Arity() != ir.Variadic && plain.Op.Arity() != len(c.args) {
		return false
	}
	c.in = &plain
	c.types()
	return true
}

func (c *Verifier) call() bool {
	return len(c.args) > 0 && isPointer(c.arg(0)) && c.passes(c.f.Signature(c.v), 1)
}

// passes reports whether the operands from first on, and the result, are those of a signature.
func (c *Verifier) passes(sig *ir.Signature, first int) bool {
	if len(c.args) != first+len(sig.Params) {
		return false
	}
	for i := range sig.Params {
		if c.arg(first+i) != sig.Params[i].Type {
			return false
		}
	}
	return c.in.Type == sig.Result()
}

func (c *Verifier) landingPad() bool {
	if c.f.Personality == nil {
		c.fail("a function with a landingpad needs a personality")
	}
	for _, e := range c.f.Blocks[c.in.Block].Preds {
		if c.f.Op(c.f.Terminator(e.Block)) != ir.Invoke || e.Index != 1 {
			c.fail("a block with a landingpad can only be the unwind target of an invoke")
		}
	}
	for i := range c.args {
		t := c.arg(i)
		if t.IsAggregate() && c.f.Module.Aggregate(t).IsArray {
			t = c.f.Module.Aggregate(t).Fields[0]
		}
		if !isPointer(t) {
			return false
		}
	}
	return c.isException(c.in.Type)
}

// isException reports whether t is what an unwinder hands over: a pointer and a selector.
func (c *Verifier) isException(t ir.Type) bool {
	if !t.IsAggregate() {
		return false
	}
	fields := c.f.Module.Aggregate(t).Fields
	return len(fields) == 2 && isPointer(fields[0]) && fields[1] == ir.I32
}

func (c *Verifier) terminator() bool {
	succs, want, ok := len(c.f.Blocks[c.in.Block].Succs), 0, true
	switch c.in.Op {
	case ir.Br:
		want = 1
	case ir.CondBr:
		want, ok = 2, c.arg(0) == ir.I1
	case ir.Switch:
		want, ok = len(c.args), c.switchCases()
	case ir.IndirectBr:
		want, ok = succs, isPointer(c.arg(0))
	case ir.Invoke:
		if want, ok = 2, c.call(); succs == want {
			pad := c.f.Succ(c.in.Block, 1)
			if c.f.Op(c.f.Blocks[pad].Insts[len(c.f.Phis(pad))]) != ir.LandingPad {
				c.fail("the unwind target must start with a landingpad")
			}
		}
	case ir.Ret:
		ok = len(c.args) == len(c.f.Sig.Results) && c.allAre(c.f.Sig.Result())
	case ir.Resume:
		ok = c.isException(c.arg(0))
	case ir.JumpTable:
		return false
	}
	if succs != want {
		c.fail("%s has %d successors, not %d", c.in.Op, succs, want)
	}
	return ok
}

func (c *Verifier) switchCases() bool {
	if len(c.args) == 0 || !isInteger(c.arg(0)) || !c.allAre(c.arg(0)) {
		return false
	}
	c.cases = append(c.cases[:0], c.args[1:]...)
	slices.Sort(c.cases) // equal constants are one value
	for i, v := range c.cases {
		if op := c.f.Op(v); op != ir.Const && op != ir.WideConst {
			c.fail("a case of a switch must be a number")
		} else if i > 0 && c.cases[i-1] == v {
			c.fail("the switch has two cases for one number")
		}
	}
	return true
}
