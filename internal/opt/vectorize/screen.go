package vectorize

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// screen refuses a loop for what can be seen at a glance.
func (z *Vectorizer) screen(loop *analysis.Loop) *obstacle {
	f := z.f
	if loop.Latch == ir.NoBlock || loop.Entering == ir.NoBlock || !isBranch(f.Op(f.Terminator(loop.Entering))) {
		return &obstacle{reason: SeveralEntries}
	}
	if reason := z.veto(f.Blocks[loop.Latch].Hint); reason != NoReason {
		return &obstacle{reason: reason}
	}
	size := 0
	for _, b := range loop.Blocks {
		size += len(f.Blocks[b].Insts)
		switch {
		case size > maxBody:
			return &obstacle{reason: TooLarge}
		case z.loops.Depth(b) > loop.Depth+1:
			return &obstacle{reason: DeepNest}
		}
		for _, v := range f.Blocks[b].Insts {
			if reason, remedy := unfit(f, v); reason != NoReason {
				return &obstacle{at: f.At(v).Pos, reason: reason, remedy: remedy}
			}
		}
	}
	return nil
}

// veto returns why the options, the target, the function or a loop's metadata rule out vectors, if they do.
func (z *Vectorizer) veto(hint ir.LoopHint) Reason {
	attrs := z.f.Sig.Attrs
	asksForOneLane := hint.Width == 1 && !hint.Scalable
	staysSmall := attrs&ir.OptSize != 0 && !hint.Enable
	switch {
	case z.target.Info().ThreadsAreLanes:
		return ThreadsAreLanes
	case z.opts.Width == 1:
		return TurnedOff
	case z.target.Info().VectorBits == 0:
		return NoVectorUnit
	case hint.IsVectorized:
		return AlreadyVectorized
	case hint.Disable || asksForOneLane:
		return MetadataForbids
	case attrs&(ir.OptNone|ir.StrictFP) != 0 || staysSmall:
		return AttributesForbid
	}
	return NoReason
}

func isBranch(op ir.Op) bool { return op.IsOneOf(ir.Br, ir.CondBr, ir.Switch) }

func fitsLane(t ir.Type) bool { return !t.IsVector() && !t.IsAggregate() && t.ElemBits() <= 64 }

// unfit says why an instruction has no vector form, if it has none.
func unfit(f *ir.Func, v ir.Value) (Reason, Remedy) {
	in := f.At(v)
	switch {
	case in.Op.IsOneOf(ir.Call, ir.Invoke):
		if g := f.Callee(v); g != nil && isMathName(g.Name) {
			return CallsMathWithErrno, DropErrno
		}
		return Calls, InlineCallee
	case in.Has(ir.Volatile):
		return VolatileAccess, NoRemedy
	case in.Op.IsOneOf(ir.Load, ir.Store):
		// Lanes lie in memory without padding, which elements of other sizes have.
		if t := f.DataType(v); t.IsAggregate() || t.ElemBits() < 8 || !ir.IsPow2(t.ElemBits()) {
			return AccessedType, NoRemedy
		}
	case in.Op.IsOneOf(ir.Nop, ir.Prefetch) || isBranch(in.Op):
		return NoReason, NoRemedy
	case !in.Op.IsLanewise() && !in.Op.IsOneOf(ir.Phi, ir.Bitcast):
		return NoVectorForm, NoRemedy
	}
	isUnfit := func(x ir.Value) bool { return !fitsLane(f.Type(x)) }
	if isUnfit(v) || slices.ContainsFunc(f.Args(v), isUnfit) {
		return ComputedType, NoRemedy
	}
	return NoReason, NoRemedy
}

// isMathName reports whether the C library has a function of that name for which there is an intrinsic.
func isMathName(name string) bool {
	for fn := range ir.NumMathFuncs {
		if fn.String() == name || fn.String()+"f" == name {
			return true
		}
	}
	return name == "sqrt" || name == "sqrtf"
}
