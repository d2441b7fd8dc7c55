package legalize

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// shape says how the values of a type are kept, and so what their glue is. A later shape is dealt with first.
type shape uint8

const (
	held     shape = iota
	paired         // a wide integer: Pair(low, high)
	halved         // a wide vector: Concat(low, high)
	promoted       // odd integers, or i1 lanes without mask registers: Trunc(wider), with NUW or NSW if that is an extension
	padded         // an odd number of lanes: Subvector(more lanes)
	single         // one lane: Splat(scalar)
	members        // an aggregate: Pair(members...)
)

func (l *Legalizer) holds(t ir.Type) bool {
	return t == l.pointer || t == ir.Void || t == ir.Tuple || !t.IsAggregate() && l.target.Holds(t)
}

func (l *Legalizer) shapeOf(t ir.Type) shape {
	switch bits := t.ElemBits(); {
	case l.holds(t):
		return held
	case t.IsAggregate():
		return members
	case t.IsScalable() && l.target.Info().ScalableBits == 0:
		ir.Refuse(l.Pos, "this target has no scalable vectors such as %s", t)
	case t.IsScalable() && (t.Lanes() == 1 || !ir.IsPow2(t.Lanes()) || bits > 64):
		ir.Refuse(l.Pos, "the scalable type %s is not supported: it needs 2, 4, 8 or more lanes of at most 64 bits", t)
	case t.IsVector() && t.Lanes() == 1:
		return single
	case t.IsVector() && !ir.IsPow2(t.Lanes()):
		return padded
	case t.IsBool() && l.hasMasks(t):
		return halved
	case t.IsInt() && (bits < 8 || !ir.IsPow2(bits)):
		return promoted
	case t.IsVector():
		return halved
	case !t.IsInt():
		ir.Refuse(l.Pos, "the type %s is not supported on this target", t)
	}
	return paired
}

// hasMasks reports whether vectors of i1 like t have registers of their own.
func (l *Legalizer) hasMasks(t ir.Type) bool {
	return mach.HoldsMasks(l.target, t) || l.target.Info().VectorBits == 0
}

// worstShape returns the shape whose rule takes an instruction, and the type that has it.
func (l *Legalizer) worstShape(v ir.Value) (shape, ir.Type) {
	t := l.Type(v)
	worst := l.shapeOf(t)
	for _, arg := range l.Args(v) {
		if s := l.shapeOf(l.Type(arg)); s > worst || t == ir.Void || s == worst && s == held && !t.IsVector() && l.Type(arg).IsVector() {
			worst, t = s, l.Type(arg)
		}
	}
	return worst, t
}

func (l *Legalizer) glue(op ir.Op, flags ir.Flags, t ir.Type, parts ...ir.Value) ir.Value {
	return l.New(ir.Inst{Op: op, Flags: flags, Type: t, Pos: l.Pos}, parts...)
}

func erased(t ir.Type) ir.Type {
	if t.IsPtr() {
		return t.AsInt()
	}
	return t
}

func paddedType(t ir.Type) ir.Type { return t.WithLanes(max(2, ir.CeilPow2(t.Lanes()))) }

// promotedType returns the type in which odd integers are computed. Masks fill the smallest usual register.
func promotedType(t ir.Type) ir.Type {
	if t.IsBool() && t.IsVector() {
		return t.WithBits(min(max(128/t.Lanes(), 8), 64))
	}
	return t.WithBits(max(8, ir.CeilPow2(t.ElemBits())))
}

func halfInt(t ir.Type) ir.Type { return ir.Int(t.Bits() / 2) }

// form is how a value is cut into held parts, to cross an edge or a call.
type form struct {
	extension ir.Op // that promoted integers are known to have, or Invalid
	maskBits  int   // of the lanes of a promoted mask, or 0 for the usual width
	inCall    bool  // fixed masks travel as integer lanes, even where they are held
	soft      bool  // floats and vectors travel as integers
}

func needsSoftening(t ir.Type) bool { return t.IsFloat() || t.IsVector() }

func (fm form) shapeOf(l *Legalizer, t ir.Type) shape {
	s := l.shapeOf(t)
	if fm.inCall && s <= halved && t.IsVector() && t.IsBool() && !t.IsScalable() && l.target.Info().VectorBits != 0 {
		return promoted
	}
	return s
}

func (fm form) promotedType(t ir.Type) ir.Type {
	if fm.maskBits != 0 && t.IsBool() {
		return t.WithBits(fm.maskBits)
	}
	return promotedType(t)
}

// partSource gives the next part of a value, which has an offset in the value's memory form.
type partSource func(t ir.Type, offset uint64) ir.Value

// assemble returns the value of type t whose parts next gives in order.
func (l *Legalizer) assemble(t ir.Type, fm form, offset uint64, next partSource) ir.Value {
	l.meter.Spend(l.Pos, 1)
	if carrier := fm.carrierOf(l, t); carrier != t {
		return l.assembleCarried(t, carrier, fm, offset, next)
	}
	switch s := fm.shapeOf(l, t); s {
	case members:
		a := l.Module.Aggregate(t)
		parts := make([]ir.Value, a.Len)
		for i := range parts {
			member, at := a.Member(uint64(i))
			parts[i] = l.assemble(erased(member), fm, offset+at, next)
		}
		return l.glue(ir.Pair, 0, t, parts...)
	case single:
		return l.glue(ir.Splat, 0, t, l.assemble(t.Elem(), fm, offset, next))
	case padded:
		return l.glue(ir.Subvector, 0, t, l.assemble(paddedType(t), fm, offset, next))
	case promoted:
		wide := l.assemble(fm.promotedType(t), fm, offset, next)
		if l.shapeOf(t) != promoted && l.Op(wide) != ir.Undef {
			return l.Cast(ir.Trunc, t, wide)
		}
		return l.glue(ir.Trunc, extensionFlag(fm.extension), t, wide)
	case halved, paired:
		op, half := ir.Concat, t.Halved()
		if s == paired {
			op, half = ir.Pair, halfInt(t)
		}
		low := l.assemble(half, fm, offset, next)
		return l.glue(op, 0, t, low, l.assemble(half, fm, offset+uint64(half.Bytes()), next))
	}
	if fm.soft && needsSoftening(t) {
		return l.Bitcast(t, l.assemble(ir.Int(t.Bits()), form{}, offset, next))
	}
	return next(t, offset)
}

// flatten appends the parts of x, in the order of assemble.
func (l *Legalizer) flatten(parts []ir.Value, x ir.Value, fm form) []ir.Value {
	l.meter.Spend(l.Pos, 1)
	t := l.Type(x)
	if carrier := fm.carrierOf(l, t); carrier != t {
		return l.flattenCarried(parts, x, carrier, fm)
	}
	switch fm.shapeOf(l, t) {
	case members:
		for _, member := range l.membersOf(x) {
			parts = l.flatten(parts, member, fm)
		}
		return parts
	case single:
		return l.flatten(parts, l.Extract(x, 0), fm)
	case padded:
		return l.flatten(parts, l.pad(x), fm)
	case promoted:
		return l.flatten(parts, l.extended(x, fm.extension, fm.promotedType(t)), fm)
	case halved, paired:
		low, high := l.halvesOf(x)
		return l.flatten(l.flatten(parts, low, fm), high, fm)
	}
	if fm.soft && needsSoftening(t) {
		return l.flatten(parts, l.Bitcast(ir.Int(t.Bits()), x), form{})
	}
	return append(parts, l.withoutAddresses(x))
}

// halvesOf returns the halves of a vector or of a paired integer.
func (l *Legalizer) halvesOf(x ir.Value) (low, high ir.Value) {
	t := l.Type(x)
	switch {
	case t.IsVector():
		return l.Halves(x)
	case l.Op(x) == ir.Pair:
		return l.Args2(x)
	case l.Op(x) == ir.Undef:
		return l.Undef(halfInt(t)), l.Undef(halfInt(t))
	}
	return l.Cast(ir.Trunc, halfInt(t), x), l.Cast(ir.Trunc, halfInt(t), l.ApplyInt(ir.LShr, x, int64(t.Bits()/2)))
}

// joinHalves undoes halvesOf.
func (l *Legalizer) joinHalves(low, high ir.Value) ir.Value {
	t := l.Type(low)
	if t.IsVector() {
		return l.Concat(low, high)
	}
	return l.Make(ir.Pair, ir.Int(2*t.Bits()), low, high)
}

// inParts applies a Barrier or an Opaque to the parts of its operands.
func (l *Legalizer) inParts(v ir.Value) ir.Value {
	var parts []ir.Value
	for _, arg := range l.Args(v) {
		fm := form{}
		if l.Op(v) == ir.Barrier && l.Type(arg).IsBool() && l.isPromoted(arg) {
			fm.maskBits = l.Type(l.Arg(arg, 0)).ElemBits() // any form will do, so it stays in its own
		}
		parts = l.flatten(parts, arg, fm)
	}
	if l.Op(v) == ir.Barrier {
		l.SetArgs(v, parts...)
		return l.append(v)
	}
	return l.assemble(l.Type(v), form{}, 0, func(t ir.Type, _ uint64) ir.Value {
		part := l.append(l.glue(ir.Opaque, 0, t, parts[0]))
		parts = parts[1:]
		return part
	})
}

// Parts returns the type of the registers that hold a scalar or a vector, and how many it takes. It may refuse.
func Parts(target Target, t ir.Type) (part ir.Type, n int) {
	l := &Legalizer{Builder: ir.Builder{Func: new(ir.Func)}, target: target, pointer: ir.Int(target.Info().PointerBits)}
	l.Reset(ir.Header{})
	l.meter.Start(nil, l.Func)
	l.assemble(t, form{}, 0, func(held ir.Type, _ uint64) ir.Value {
		part, n = held, n+1
		return l.Undef(held)
	})
	return part, n
}
