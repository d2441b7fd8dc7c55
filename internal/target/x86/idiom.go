package x86

import (
	"cmp"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/peephole"
)

// Idiom finds the patterns that splitting would destroy.
func (t *Target) Idiom(b *ir.Builder, v ir.Value) ir.Value {
	l, ty := lowering{b, t}, b.Type(v)
	if b.Op(v) == ir.Interleave && !ty.IsScalable() {
		return l.joinOddRecords(v)
	}
	if !ty.IsVector() || ty.IsScalable() || ty.Lanes() == 1 || !ir.IsPow2(ty.Lanes()) {
		return ir.None
	}
	switch b.Op(v) {
	case ir.Mul:
		product := l.shuffledProduct(v)
		if product == ir.None {
			return l.widenedProduct(v)
		}
		return product
	case ir.Add, ir.SAvg:
		return l.averageOfBytes(v)
	case ir.TruncSSat, ir.TruncSUSat:
		return cmp.Or(l.roundedProduct(v), l.packOfTwo(v))
	case ir.Trunc:
		return cmp.Or(l.roundedProduct(v), l.shiftedProduct(ty, b.Arg(v, 0)))
	case ir.Shuffle:
		return l.shuffledLanes(v)
	case ir.Deinterleave:
		return l.fieldOfOddRecords(v)
	case ir.InsertLane:
		return l.aloneInVector(v)
	case ir.PartialAdd:
		if isI32OrI64(ty) && ir.IsPow2(b.Type(b.Arg(v, 1)).Lanes()) {
			return l.partialAdd(b.Arg(v, 0), b.Arg(v, 1))
		}
	}
	return ir.None
}

// widenedProduct multiplies just the low halves of lanes, whose high halves then need not be made.
//
//	(x & 0xFFFFFFFF) * (y & 0xFFFFFFFF)   =>   pmuludq(x, y)
func (l lowering) widenedProduct(v ir.Value) ir.Value {
	op := l.t.narrowProduct(l.Func, v)
	x, y := l.Args2(v)
	isShift := l.Op(y) == ir.Const && ir.IsPow2(l.At(y).Aux)
	if op == 0 || isShift {
		return ir.None
	}
	if ignoresHighHalves := op != PMADDWD; ignoresHighHalves {
		x, y = l.lowHalves(x), l.lowHalves(y)
	}
	return l.machine(op, l.Type(v), 0, x, y)
}

// shiftedProduct takes 16 bits of a product of words from its two halves, so that nothing is widened.
//
//	trunc(sext(a) * sext(b) >> 16)   =>   pmulhw(a, b)
//	trunc(sext(a) * sext(b) >> 15)   =>   pmulhw(a, b) << 1 | pmullw(a, b) >> 15
func (l lowering) shiftedProduct(t ir.Type, shifted ir.Value) ir.Value {
	shift := l.Op(shifted)
	if t.Elem() != ir.I16 || l.Type(shifted).Elem() != ir.I32 || !shift.IsOneOf(ir.LShr, ir.AShr) {
		return ir.None
	}
	product := l.Resolve(l.Arg(shifted, 0))
	n, constant := l.Sint(l.Arg(shifted, 1))
	if !constant || n < 1 || n > 31 || l.Op(product) != ir.Mul {
		return ir.None
	}
	for _, high := range [...]ir.Op{ir.SMulHi, ir.UMulHi} {
		a := peephole.Narrowed(l.Builder, l.Arg(product, 0), ir.I16, high.Extension())
		b := peephole.Narrowed(l.Builder, l.Arg(product, 1), ir.I16, high.Extension())
		switch {
		case a == ir.None || b == ir.None:
		case n == 16:
			return l.Apply(high, a, b)
		case n > 16:
			return l.ApplyInt(shift, l.Apply(high, a, b), n-16)
		default:
			fromHigh := l.ApplyInt(ir.Shl, l.Apply(high, a, b), 16-n)
			return l.Apply(ir.Or, fromHigh, l.ApplyInt(ir.LShr, l.Apply(ir.Mul, a, b), n))
		}
	}
	return ir.None
}

// partialAdd adds neighbouring narrow lanes in one instruction, before they are widened. That is legal since a
// PartialAdd may add each lane of x to any lane of the sum.
//
//	sum += zext(absdiff(a, b))    =>   sum += psadbw(a, b)        for bytes
//	sum += zext(a) * sext(b)      =>   vpdpbusd(sum, a, b)        for bytes
//	sum += sext(a) * sext(b)      =>   sum += pmaddwd(a, b)       for words
//
// A term without a difference or a product is one with 0 or with 1.
func (l lowering) partialAdd(sum, x ir.Value) ir.Value {
	t, lanes := l.Type(sum), l.Type(x).Lanes()
	ratio := lanes / t.Lanes()
	if with := l.addBytes(sum, x); with != ir.None {
		return with
	}
	if with := l.addDoublewordProducts(sum, x); with != ir.None {
		return with
	}
	isProduct := l.isProduct(x)
	left, right := x, l.Int(l.Type(x), 1)
	if isProduct {
		left, right = l.Args2(x)
	}
	if ratio < 2 || isProduct && t.Elem() != ir.I32 {
		return ir.None // a sum of two products may not fit in 32 bits
	}
	if ratio == 4 && t.Elem() == ir.I32 && l.t.has(avx512|avx512VNNI) {
		for _, order := range [...][2]ir.Value{{left, right}, {right, left}} {
			unsigned := peephole.Narrowed(l.Builder, order[0], ir.I8, ir.ZExt)
			signed := peephole.Narrowed(l.Builder, order[1], ir.I8, ir.SExt)
			if unsigned != ir.None && signed != ir.None {
				return l.row(PDPBUSD, sum, unsigned, signed)
			}
		}
	}
	a, b := peephole.Narrowed(l.Builder, left, ir.I16, ir.SExt), peephole.Narrowed(l.Builder, right, ir.I16, ir.SExt)
	if a == ir.None || b == ir.None {
		return ir.None
	}
	return l.addPart(sum, l.machine(PMADDWD, ir.Vector(lanes/2, ir.I32), 0, a, b), ir.SExt)
}

// isProduct reports whether x is the product of its operands, even if widenedProduct has made it an instruction.
func (l lowering) isProduct(x ir.Value) bool {
	return l.Op(x) == ir.Mul || isMachine(l.At(x), PMADDWD) && l.Type(l.Arg(x, 0)) == l.Type(x)
}

// addDoublewordProducts is partialAdd by pmuldq or pmuludq, or returns None. Those read every other doubleword, so the
// factors need not be widened.
//
//	sum += sext(a) * sext(b)   =>   sum += pmuldq(a, b) + pmuldq(a >> 32, b >> 32)
func (l lowering) addDoublewordProducts(sum, x ir.Value) ir.Value {
	op := PMULDQ
	if isMachine(l.At(x), PMULUDQ) {
		op = PMULUDQ
	}
	if !isMachine(l.At(x), op) || l.Type(x).Lanes() < 2*l.Type(sum).Lanes() || l.Type(x).Lanes() < 4 {
		return ir.None
	}
	var pairs [2]ir.Value
	for i := range pairs {
		// The instruction ignores the high halves, so either extension will do.
		narrow := peephole.Narrowed(l.Builder, l.Arg(x, i), ir.I32, ir.SExt)
		if narrow == ir.None {
			narrow = peephole.Narrowed(l.Builder, l.Arg(x, i), ir.I32, ir.ZExt)
		}
		if narrow == ir.None {
			return ir.None
		}
		pairs[i] = l.Regroup(ir.I64, narrow)
	}
	t := l.Type(pairs[0])
	even := l.machine(op, t, 0, pairs[0], pairs[1])
	odd := l.machine(op, t, 0, l.ApplyInt(ir.LShr, pairs[0], 32), l.ApplyInt(ir.LShr, pairs[1], 32))
	return l.addPart(sum, l.Apply(ir.Add, even, odd), ir.SExt)
}

// addBytes is partialAdd by psadbw, or returns None.
func (l lowering) addBytes(sum, x ir.Value) ir.Value {
	t, lanes := l.Type(sum), l.Type(x).Lanes()
	// psadbw gives as many bytes as it takes, and those must fill the sum.
	if lanes < t.Bytes() || lanes < 8 {
		return ir.None
	}
	bytes := peephole.Narrowed(l.Builder, x, ir.I8, ir.ZExt)
	if bytes == ir.None {
		return ir.None
	}
	left, right := bytes, l.Zero(l.Type(bytes))
	if l.Op(bytes) == ir.UAbsDiff {
		left, right = l.Args2(bytes)
	}
	return l.addPart(sum, l.machine(PSADBW, ir.Vector(lanes*8/t.ElemBits(), t.Elem()), 0, left, right), ir.ZExt)
}

// addPart adds lanes that may still be narrower and more than those of the sum.
func (l lowering) addPart(sum, part ir.Value, extension ir.Op) ir.Value {
	t := l.Type(sum)
	part = l.Cast(extension, l.Type(part).WithElem(t.Elem()), part)
	return l.Apply(either(l.Type(part) == t, ir.Add, ir.PartialAdd), sum, part)
}
