package legalize

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/simplify"
)

// maxDepth is far more rules than any instruction passes through.
const maxDepth = 400

// place legalizes an instruction whose operands are legalized, and returns its value.
func (l *Legalizer) place(v ir.Value) ir.Value {
	l.meter.Spend(l.Pos, 1)
	if same := simplify.Fold(l.Func, v); same != ir.None {
		return l.withoutAddresses(same)
	}
	l.depth++
	if l.depth > maxDepth {
		ir.Refuse(l.Pos, "weft found no way to compile %s on %s for this target", l.Op(v), l.Type(v))
	}
	with := l.combine(v)
	if with == ir.None {
		with = l.rewrite(v)
	}
	l.depth--
	return with
}

// rewrite places v if the target selects it, and else hands it to the one rule that takes it.
func (l *Legalizer) rewrite(v ir.Value) ir.Value {
	switch l.Op(v) {
	case ir.Call, ir.Invoke:
		if !l.isLowered(l.Signature(v)) {
			return l.lowerCall(v)
		}
	case ir.Ret:
		return l.splitReturn(v)
	case ir.LandingPad:
		return l.landingPad(v)
	case ir.Barrier, ir.Opaque:
		return l.inParts(v)
	case ir.Constrained:
		return l.constrained(v)
	case ir.Lookup:
		return l.lookup(v)
	}
	shape, t := l.worstShape(v)
	if shape == held && l.target.Selects(l.Func, v) {
		return l.merge(v)
	}
	// The target also sees wide vectors, since it may do better on the whole than on the halves.
	if shape == held || shape == halved {
		with := l.target.Lower(&l.Builder, v)
		if with != ir.None {
			l.note(Custom, t)
			return with
		}
	}
	return l.byShape(v, shape, t)
}

func (l *Legalizer) byShape(v ir.Value, s shape, t ir.Type) ir.Value {
	switch s {
	case members:
		return l.byMembers(v)
	case single:
		l.note(Scalarize, t)
		return l.unwrap(v)
	case padded:
		l.note(Widen, t)
		return l.widen(v)
	case promoted:
		l.note(Promote, t)
		return l.promote(v)
	case halved:
		l.note(Split, t)
		return l.split(v)
	case paired:
		l.note(Split, t)
		return l.splitInteger(v)
	}
	return l.expand(v)
}

func (l *Legalizer) note(action Action, t ir.Type) {
	if l.opts.Steps != nil {
		l.opts.Steps(l.Pos, action, t)
	}
}

// merge places a legal instruction, unless this block has its value already.
func (l *Legalizer) merge(v ir.Value) ir.Value {
	in := l.At(v)
	isPlainLoad := in.Op == ir.Load && !in.Has(ir.Volatile)
	mayMerge := l.opts.Optimize && (in.IsPure() || isPlainLoad)
	if !mayMerge {
		return l.append(v)
	}
	earlier := l.made.Find(l.Func, v)
	if earlier == ir.None || isPlainLoad && !l.isFresh(earlier) {
		l.made.Put(l.Func, v)
		return l.append(v)
	}
	l.At(earlier).Flags &= in.Flags // it now serves both, so it may assume only what both do
	return earlier
}

// append places an instruction as it is.
func (l *Legalizer) append(v ir.Value) ir.Value {
	l.Append(l.Block, v)
	switch in := l.At(v); {
	case in.Writes():
		l.epoch++
	case in.Op == ir.Load:
		if missing := int(v) + 1 - len(l.readAt); missing > 0 {
			l.readAt = append(l.readAt, make([]int32, missing)...)
		}
		l.readAt[v] = l.epoch
	}
	return v
}

// isFresh reports whether v is a load that would give the same if it were done now.
func (l *Legalizer) isFresh(v ir.Value) bool {
	return l.Op(v) == ir.Load && int(v) < len(l.readAt) && l.readAt[v] == l.epoch
}

// refuse reports that no rule can do v. It does not return.
func (l *Legalizer) refuse(v ir.Value) ir.Value {
	_, t := l.worstShape(v)
	switch name := l.nameOf(v); {
	case !t.IsScalable():
		ir.Refuse(l.Pos, "%s on %s is not supported on this target", name, t)
	case l.Op(v).IsOneOf(ir.Math, ir.FRem):
		ir.Refuse(l.Pos, "%s on the scalable type %s needs a -vector-library that has it, "+
			"since its lanes cannot be taken one by one", name, t)
	default:
		ir.Refuse(l.Pos, "this target cannot do %s on the scalable type %s, "+
			"whose lanes cannot be taken one by one", name, t)
	}
	return ir.None
}

func (l *Legalizer) nameOf(v ir.Value) string {
	in, prefix := *l.At(v), ""
	if in.Op == ir.Constrained {
		in, prefix = in.Unconstrained(), "constrained "
	}
	if in.Op == ir.Math {
		return prefix + ir.MathFunc(in.Sub).String()
	}
	return prefix + in.Op.String()
}
