package peephole

import "github.com/weft/weft/internal/ir"

// An average is computed in the lanes of its operands, whichever way it rounds.
//
//	up:            (int(a) + int(b) + 1) >> 1     =>     avg(a, b)
//	down:          (int(a) + int(b)) >> 1         =>     (a & b) + (a ^ b) >> 1
//	toward zero:   (int(a) + int(b)) / 2          =>     that, and one more if it is negative and the sum odd

// rightShift returns the shift that halves the numbers that an extension takes.
func rightShift(extension ir.Op) ir.Op {
	if extension == ir.SExt {
		return ir.AShr
	}
	return ir.LShr
}

// roundedUp returns the average, rounded up, of the numbers that an extension takes.
func roundedUp(extension ir.Op) ir.Op {
	if extension == ir.SExt {
		return ir.SAvg
	}
	return ir.UAvg
}

// average returns the low bits of half, as type t, if that halves a sum of two extensions. Or it returns None.
func (r rewriter) average(half ir.Value, t ir.Type) ir.Value {
	op, sum := r.Op(half), r.operand(half, 0)
	halves := op == ir.SDiv && r.IsUint(r.Arg(half, 1), 2) || op.IsShift() && r.IsUint(r.Arg(half, 1), 1)
	if !halves || r.Op(sum) != ir.Add {
		return ir.None
	}
	x, y, addsOne := r.termsOf(sum)
	a, b, extension := r.extended(x, y)
	if extension == ir.Invalid || !holdsSum(r.Type(sum), r.Type(a)) {
		return ir.None
	}
	isSigned := extension == ir.SExt
	switch losesSign := isSigned && op == ir.LShr && t == r.Type(half); {
	case losesSign || isSigned && op == ir.SDiv && addsOne:
		return ir.None
	case addsOne:
		return r.Resize(extension, t, r.Apply(roundedUp(extension), a, b))
	}
	differing := r.Apply(ir.Xor, a, b)
	floor := r.Apply(ir.Add, r.Apply(ir.And, a, b), r.ApplyInt(rightShift(extension), differing, 1))
	if isSigned && op == ir.SDiv {
		isNegative := r.ApplyInt(ir.LShr, floor, int64(r.Type(a).ElemBits()-1))
		floor = r.Apply(ir.Add, floor, r.Apply(ir.And, isNegative, differing))
	}
	return r.Resize(extension, t, floor)
}

// termsOf takes x + y or x + y + 1 apart, in any order.
func (r rewriter) termsOf(sum ir.Value) (x, y ir.Value, addsOne bool) {
	for side := range 2 {
		inner, other := r.operand(sum, side), r.operand(sum, 1-side)
		switch {
		case r.Op(inner) != ir.Add:
		case r.IsUint(other, 1):
			return r.Arg(inner, 0), r.Arg(inner, 1), true
		case r.IsUint(r.Arg(inner, 1), 1):
			return r.Arg(inner, 0), other, true
		}
	}
	return r.Arg(sum, 0), r.Arg(sum, 1), false
}

// averageByBits finds the difference that spells an average without a wider sum.
//
//	(a | b) - (a ^ b) >> 1     =>     avg(a, b)
func (r rewriter) averageByBits(either, half ir.Value) ir.Value {
	a, b, extension := halfDifference(r.Func, half, either, ir.Or)
	if extension == ir.Invalid {
		return ir.None
	}
	return r.Apply(roundedUp(extension), a, b)
}

// FloorAverage returns the two numbers of which v is the average, rounded down, and the extension that keeps their
// values. That is Invalid if v is no such average.
func FloorAverage(f *ir.Func, v ir.Value) (a, b ir.Value, extension ir.Op) {
	for side := 0; side < 2 && extension == ir.Invalid && f.Op(v) == ir.Add; side++ {
		a, b, extension = halfDifference(f, f.Resolve(f.Arg(v, side)), f.Resolve(f.Arg(v, 1-side)), ir.And)
	}
	return a, b, extension
}

// halfDifference finds a and b if half is (a ^ b) >> 1, and other is some logic on the same two.
func halfDifference(f *ir.Func, half, other ir.Value, logic ir.Op) (a, b ir.Value, extension ir.Op) {
	isHalf := f.Op(half).IsOneOf(ir.LShr, ir.AShr) && f.IsUint(f.Arg(half, 1), 1)
	if !isHalf || f.Op(other) != logic || f.Op(f.Resolve(f.Arg(half, 0))) != ir.Xor || f.Type(half).ElemBits() < 8 {
		return ir.None, ir.None, ir.Invalid
	}
	a, b = f.Args2(other)
	x, y := f.Args2(f.Resolve(f.Arg(half, 0)))
	if (x != a || y != b) && (x != b || y != a) {
		return ir.None, ir.None, ir.Invalid
	}
	return f.Resolve(a), f.Resolve(b), f.Op(half).Extension()
}
