package legalize

import "github.com/weft/weft/internal/ir"

// A value crosses an edge or a call as a list of held parts. With 16-byte vectors and 64-bit integers:
//
//	                          flatten
//	{ i128, <6 x float> }      <=>       i64, i64, <4 x float>, <4 x float>
//	                          assemble

// form is how a value is cut into parts. Both sides must use the same.
type form struct {
	extension ir.Op // that promoted integers are known to have, or anyExt
	maskBits  int   // of the lanes of a promoted mask, or 0 for the usual width
	inCall    bool  // fixed masks travel as integer lanes, even where they are held
	soft      bool  // floats and vectors travel as integers
}

func needsSoftening(t ir.Type) bool { return t.IsFloat() || t.IsVector() }

func (fm form) shapeOf(l *Legalizer, t ir.Type) shape {
	s := l.shapeOf(t)
	isFixedMask := t.IsVector() && t.IsBool() && !t.IsScalable()
	if fm.inCall && isFixedMask && (s == held || s == halved) && l.hasVectors() {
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
		return l.unplaced(ir.Pair, 0, t, parts...)
	case single:
		return l.unplaced(ir.Splat, 0, t, l.assemble(t.Elem(), fm, offset, next))
	case padded:
		return l.unplaced(ir.Subvector, 0, t, l.assemble(paddedType(t), fm, offset, next))
	case promoted:
		wide := l.assemble(fm.promotedType(t), fm, offset, next)
		if l.shapeOf(t) != promoted && l.Op(wide) != ir.Undef { // a mask that only travels as integer lanes
			return l.Cast(ir.Trunc, t, wide)
		}
		return l.unplaced(ir.Trunc, extensionFlag(fm.extension), t, wide)
	case halved, paired:
		join, half := ir.Concat, halfOf(t)
		if s == paired {
			join = ir.Pair
		}
		low := l.assemble(half, fm, offset, next)
		high := l.assemble(half, fm, offset+uint64(half.Bytes()), next)
		return l.unplaced(join, 0, t, low, high)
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

// inParts applies a Barrier or an Opaque to the parts of its operands.
func (l *Legalizer) inParts(v ir.Value) ir.Value {
	var parts []ir.Value
	for _, arg := range l.Args(v) {
		fm := form{}
		if l.Op(v) == ir.Barrier && l.Type(arg).IsBool() && l.isPromoted(arg) {
			fm.maskBits = l.widerType(arg).ElemBits() // any form will do, so it stays in its own
		}
		parts = l.flatten(parts, arg, fm)
	}
	if l.Op(v) == ir.Barrier {
		l.SetArgs(v, parts...)
		return l.append(v)
	}
	return l.assemble(l.Type(v), form{}, 0, func(t ir.Type, _ uint64) ir.Value {
		part := l.append(l.unplaced(ir.Opaque, 0, t, parts[0]))
		parts = parts[1:]
		return part
	})
}

// Parts returns the type of the registers that hold a scalar or a vector, and how many it takes. It may refuse.
func Parts(target Target, t ir.Type) (part ir.Type, n int) {
	l, f := new(Legalizer), new(ir.Func)
	f.Reset(ir.Header{})
	l.start(f, target, Options{})
	l.assemble(t, form{}, 0, func(held ir.Type, _ uint64) ir.Value {
		part, n = held, n+1
		return l.Undef(held)
	})
	return part, n
}
