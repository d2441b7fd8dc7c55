package legalize

import "github.com/weft/weft/internal/ir"

// This file lowers constrained operations, which must follow the rounding mode and raise exactly their exceptions.
//
// The ordinary rules will not do: they compute on padding lanes, compute both sides of a choice, and round by adding
// large numbers. So a constrained operation becomes only integer arithmetic, which raises nothing, and single
// instructions or library calls that are known to behave. Each of those is fenced in:
//
//	                               x' = opaque x          nothing is known of the operands, so it is not
//	                               y' = opaque y          folded, merged or moved up
//	r = constrained fadd x, y  =>  s  = fadd x', y'
//	                               r  = opaque s          no user fuses with it or repeats it
//	                               barrier r              it runs here, even if r is unused

// constrain makes the constrained form of an operation.
func (l *Legalizer) constrain(op ir.Op, t ir.Type, args ...ir.Value) ir.Value {
	return l.Emit(ir.Constrain(ir.Inst{Op: op, Type: t}), args...)
}

// compareQuietly makes a comparison that raises invalid only for a signaling NaN.
func (l *Legalizer) compareQuietly(p ir.Pred, x, y ir.Value) ir.Value {
	return l.Emit(ir.Constrain(ir.Inst{Op: ir.FCmp, Sub: uint8(p), Type: ir.I1}), x, y)
}

// fenced makes an ordinary instruction that runs exactly here, and exactly once.
func (l *Legalizer) fenced(in ir.Inst, args ...ir.Value) ir.Value {
	hidden := make([]ir.Value, len(args))
	for i, arg := range args {
		hidden[i] = l.Apply(ir.Opaque, arg)
	}
	result := l.Apply(ir.Opaque, l.Emit(in, hidden...))
	l.Make(ir.Barrier, ir.Void, result)
	return result
}

// isOneInstruction reports whether the target selects an instruction on operands of these values' types.
func (l *Legalizer) isOneInstruction(in ir.Inst, args ...ir.Value) bool {
	unknown := make([]ir.Value, len(args))
	for i, arg := range args {
		if !l.holds(l.Type(arg)) {
			return false
		}
		unknown[i] = l.Undef(l.Type(arg))
	}
	return l.holds(in.Type) && l.target.Selects(l.Func, l.New(in, unknown...))
}

// behaves reports whether one instruction does a constrained operation, with the right exceptions.
func (l *Legalizer) behaves(in ir.Inst, args ...ir.Value) bool {
	if in.Op == ir.Rint && in.Has(ir.Signaling) != l.target.Info().FloatEnvironment.RintSignals {
		return false
	}
	return l.isOneInstruction(in, args...)
}

// constrained lowers a Constrained instruction.
func (l *Legalizer) constrained(v ir.Value) ir.Value {
	in, args := l.At(v).Unconstrained(), l.Args(v)
	from := l.Type(args[0])
	convertsHalf := in.Op.IsCast() && (in.Type == ir.Half || from == ir.Half)
	switch {
	case from.IsVector():
		return l.constrainedVector(v)
	case convertsHalf && l.target.Info().FloatEnvironment.ConvertsHalvesInLanes:
		// Copies of the operand in the other lanes raise only what it raises.
		const lanes = 4
		inLanes := in
		inLanes.Type = ir.Vector(lanes, in.Type)
		if l.behaves(inLanes, l.Undef(ir.Vector(lanes, from))) {
			return l.Extract(l.fenced(inLanes, l.Splat(ir.Vector(lanes, from), args[0])), 0)
		}
	case l.behaves(in, args...):
		return l.fenced(in, args...)
	}
	l.note(Expand, from)
	switch {
	case in.Op.IsCast():
		return l.constrainedCast(in.Op, in.Type, args[0])
	case isShortFloat(from):
		return l.constrainedShort(v)
	}
	return l.constrainedArithmetic(v)
}

// constrainedVector uses a vector instruction only if every lane that it computes is one of the operation's own.
// Comparisons go lane by lane, since the vector ones signal for some predicates and not for others.
func (l *Legalizer) constrainedVector(v ir.Value) ir.Value {
	in, args := l.At(v).Unconstrained(), l.Args(v)
	from := l.Type(args[0])
	size := max(in.Type.Bytes(), from.Bytes())
	mayStayVector := l.target.Info().FloatEnvironment.InVectors && in.Op != ir.FCmp
	if mayStayVector {
		with := l.convertNarrowLanes(in, args[0])
		if with != ir.None {
			l.note(Promote, in.Type)
			return with
		}
	}
	switch {
	case mayStayVector && size >= wholeRegisterBytes && l.behaves(in, args...):
		return l.fenced(in, args...)
	case mayStayVector && !ir.IsPow2(from.Lanes()) && !from.IsScalable():
		l.note(Split, from)
		return l.inPieces(v)
	case mayStayVector && size > wholeRegisterBytes && from.Lanes() > 2:
		l.note(Split, from)
		return l.InHalves(v)
	}
	return l.scalarize(v)
}

// constrainedShort computes on half or bfloat in a wider format. That has more than twice the digits and a wider
// range, so only the last conversion can overflow or underflow, and rounding twice gives what rounding once would.
func (l *Legalizer) constrainedShort(v ir.Value) ir.Value {
	in, short := l.At(v).Unconstrained(), l.Type(l.Arg(v, 0))
	fuses := in.Op == ir.FMA || in.Op == ir.FMulAdd
	wide := ir.Float
	if fuses || short == ir.BFloat {
		wide = ir.Double
	}
	if fuses && short == ir.BFloat {
		// A product at a tie and a far smaller addend would be rounded twice.
		if in.Op == ir.FMulAdd {
			return l.constrainedArithmetic(v)
		}
		return l.refuse(v)
	}
	args := append([]ir.Value(nil), l.Args(v)...)
	for i, arg := range args {
		if l.Type(arg) == short {
			args[i] = l.constrain(ir.FPExt, wide, arg)
		}
	}
	if in.Type != short {
		return l.Like(v, in.Type, args...)
	}
	result := l.constrain(ir.FPTrunc, short, l.Like(v, wide, args...))
	if in.Op == ir.MinNum || in.Op == ir.MaxNum {
		// These pass over a quiet NaN, which is what widening makes of a signaling one.
		for _, arg := range l.Args(v) {
			result = l.Select(l.classify(arg, signalingNaNClass), l.quietNaN(short), result)
		}
	}
	return result
}

// constrainedArithmetic takes the scalar operations that are no single instruction.
func (l *Legalizer) constrainedArithmetic(v ir.Value) ir.Value {
	in, args := l.At(v).Unconstrained(), l.Args(v)
	t, x := in.Type, args[0]
	call := func(name string) ir.Value { return l.callLibrary(l.nameFor(name, t), t, args...) }
	switch in.Op {
	case ir.FCmp:
		return l.constrainedCompare(in, x, args[1])
	case ir.FMulAdd:
		return l.constrain(ir.FAdd, t, l.constrain(ir.FMul, t, x, args[1]), args[2])
	case ir.Minimum, ir.Maximum:
		return l.constrainedExtremum(in.Op, x, args[1])
	case ir.MinNum:
		return call("fmin")
	case ir.MaxNum:
		return call("fmax")
	case ir.Rint:
		if in.Has(ir.Signaling) {
			return call("rint")
		}
		return call("nearbyint")
	case ir.Floor, ir.Ceil, ir.FTrunc, ir.Round, ir.RoundEven:
		return call(in.Op.String())
	case ir.Math:
		if fn := ir.MathFunc(in.Sub); fn == ir.LRint || fn == ir.LRound {
			return l.constrainedRoundToInt(fn, t, x)
		}
	}
	// For the rest the ordinary rule is one call of a library, which minds the environment.
	return l.fenced(in, args...)
}

// constrainedCompare compares where the target has no instruction for the type or for the predicate.
func (l *Legalizer) constrainedCompare(in ir.Inst, x, y ir.Value) ir.Value {
	p, zero := in.Pred(), l.Zero(l.Type(x))
	unordered := l.fenced(ir.Inst{Op: ir.FCmp, Sub: uint8(ir.FUNO), Type: ir.I1}, x, y)
	if in.Has(ir.Signaling) {
		l.raise(exceptions{invalid: unordered})
	}
	// Without NaNs, no way to compare raises anything.
	ordered := l.Cmp(p, l.Select(unordered, zero, x), l.Select(unordered, zero, y))
	return l.Select(unordered, l.Bool(p&ir.IfUnordered != 0), ordered)
}

// constrainedExtremum computes a Minimum or a Maximum.
func (l *Legalizer) constrainedExtremum(op ir.Op, x, y ir.Value) ir.Value {
	t := l.Type(x)
	unordered := l.compareQuietly(ir.FUNO, x, y)
	withoutNaN := func(x ir.Value) ir.Value { return l.Select(unordered, l.Zero(t), x) }
	chosen := l.ApplyFlags(op, ir.NoNaNs, withoutNaN(x), withoutNaN(y))
	return l.Select(unordered, l.quietNaN(t), chosen)
}

// constrainedRoundToInt computes lrint or lround. The C library would check the range of a long, not that of t.
func (l *Legalizer) constrainedRoundToInt(fn ir.MathFunc, t ir.Type, x ir.Value) ir.Value {
	if fn == ir.LRound {
		return l.constrain(ir.FPToSI, t, l.constrain(ir.Round, l.Type(x), x))
	}
	whole := l.constrain(ir.Rint, l.Type(x), x)
	result, invalid, _ := l.truncateToInt(t, whole, true)
	changed := l.compareQuietly(ir.FUNE, whole, x)
	l.raise(exceptions{invalid: invalid, inexact: l.Apply(ir.And, changed, l.Not(invalid))})
	return result
}

// exceptions holds, for each exception, the i1 that says whether to raise it, or None. At most one may be true.
type exceptions struct{ invalid, overflow, underflow, inexact ir.Value }

// raise raises exceptions by squaring a float chosen for the purpose. Overflow and underflow raise inexact too.
func (l *Legalizer) raise(e exceptions) {
	const (
		one          = 0x3F800000
		aboveOne     = one + 1
		huge         = 0x7E000000
		tiny         = 0x01000000
		signalingNaN = 0x7FA00000
	)
	bits := l.Const(ir.I32, one)
	choose := func(cond ir.Value, trigger uint64) {
		if cond != ir.None {
			bits = l.Select(cond, l.Const(ir.I32, trigger), bits)
		}
	}
	choose(e.invalid, signalingNaN)
	choose(e.overflow, huge)
	choose(e.underflow, tiny)
	choose(e.inexact, aboveOne)
	x := l.Bitcast(ir.Float, bits)
	l.constrain(ir.FMul, ir.Float, x, x)
}
