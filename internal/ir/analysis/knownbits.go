package analysis

import (
	"math/bits"

	"github.com/weft/weft/internal/ir"
)

// Known is what holds for every lane of an integer or pointer. Nothing is known of lanes wider than 64 bits.
type Known struct {
	Zero, One uint64 // the bits that are sure to be 0, and 1; none lies beyond Width
	Width     int
}

// maxDepth bounds how far a query follows operands.
const maxDepth = 6

// maxPhiOperands bounds the phis that a query looks into.
const maxPhiOperands = 4

// KnownBits returns the bits of v that are the same on every run on which v is not poison.
func KnownBits(f *ir.Func, v ir.Value) Known { return knownBits(f, v, 0) }

// IsNonNegative reports whether the sign bit is known to be clear.
func (k Known) IsNonNegative() bool { return k.Zero>>(k.Width-1) != 0 }

// IsNegative reports whether the sign bit is known to be set.
func (k Known) IsNegative() bool { return k.One>>(k.Width-1) != 0 }

// IsConst reports whether every bit is known, so that One is the value.
func (k Known) IsConst() bool { return k.Width <= 64 && k.Zero|k.One == ir.LowBits(k.Width) }

// Max returns the greatest unsigned value, for a Width of at most 64. The least is One.
func (k Known) Max() uint64 { return ^k.Zero & ir.LowBits(k.Width) }

// LeadingZeros returns how many high bits are known to be clear.
func (k Known) LeadingZeros() int { return leadingOnes(k.Zero, k.Width) }

// TrailingZeros returns how many low bits are known to be clear.
func (k Known) TrailingZeros() int { return bits.TrailingZeros64(^k.Zero) }

// ActiveBits returns how many low bits hold the value as an unsigned number.
func (k Known) ActiveBits() int { return k.Width - k.LeadingZeros() }

func leadingOnes(x uint64, width int) int {
	if width > 64 {
		return 0
	}
	return bits.LeadingZeros64(^(x << (64 - width)))
}

func exactly(x uint64, width int) Known { return Known{^x & ir.LowBits(width), x, width} }

func atMost(x uint64, width int) Known {
	return Known{Zero: ir.LowBits(width) &^ ir.LowBits(bits.Len64(x)), Width: width}
}

// either returns what holds for a value that k or other describes.
func (k Known) either(other Known) Known {
	return Known{k.Zero & other.Zero, k.One & other.One, k.Width}
}

func (k Known) not() Known { return Known{k.One, k.Zero, k.Width} }

func (k Known) resized(width int) Known {
	return Known{k.Zero & ir.LowBits(width), k.One & ir.LowBits(width), width}
}

func (k Known) signExtended(width int) Known {
	return Known{uint64(ir.SignExtend(k.Zero, k.Width)), uint64(ir.SignExtend(k.One, k.Width)), 64}.resized(width)
}

// nonNegative adds that the sign is clear, unless the opposite is known, which makes the value poison.
func (k Known) nonNegative() Known {
	k.Zero |= 1 << (k.Width - 1) &^ k.One
	return k
}

// plus knows a bit of the sum where it knows both operands' and the carry is the same in the least and greatest sum.
func (k Known) plus(y Known, carry uint64) Known {
	least, most := k.One+y.One+carry, ^k.Zero+^y.Zero+carry
	sameCarry := ^(most ^ k.Zero ^ y.Zero) | (least ^ k.One ^ y.One)
	sure := (k.Zero | k.One) & (y.Zero | y.One) & sameCarry
	return Known{^least & sure, least & sure, k.Width}
}

func (k Known) times(y Known) Known {
	product := Known{Width: k.Width}
	if high, low := bits.Mul64(k.Max(), y.Max()); high == 0 {
		product = atMost(low, k.Width)
	}
	product.Zero |= ir.LowBits(min(k.Width, k.TrailingZeros()+y.TrailingZeros()))
	return product
}

func knownBits(f *ir.Func, v ir.Value, depth int) Known {
	v = f.Resolve(v)
	in := f.At(v)
	width := in.Type.ElemBits()
	switch {
	case width > 64 || width == 0 || in.Type.IsAggregate():
		return Known{Width: max(1, width)}
	case in.Op == ir.Const:
		return exactly(in.Aux, width)
	case in.Op == ir.ConstList:
		return knownOfAll(f, f.Args(v), width, depth)
	case depth >= maxDepth || in.Type.IsFloat():
		return Known{Width: width}
	case in.Op.IsIntArithmetic() && in.Op.Arity() == 2:
		return knownBinary(f, v, depth+1)
	case in.Op.IsCast():
		return knownCast(f, v, depth+1)
	}
	switch in.Op {
	case ir.Select:
		return knownOfAll(f, f.Args(v)[1:], width, depth+1)
	case ir.Phi:
		return knownPhi(f, v, depth)
	case ir.CtPop, ir.Ctlz, ir.Cttz:
		return atMost(uint64(width), width)
	case ir.Abs:
		if in.Has(ir.EdgePoison) {
			return Known{Width: width}.nonNegative()
		}
	case ir.Alloca:
		return Known{Zero: ir.LowBits(int(in.Sub)), Width: width}
	case ir.FirstSet, ir.CountSet:
		if mask := f.Type(f.Arg(v, 0)); !mask.IsScalable() {
			return atMost(uint64(mask.Lanes()), width)
		}
	}
	return knownOfAll(f, laneSources(f, v), width, depth+1)
}

// laneSources returns the operands of v if each of its lanes is a lane of one of them.
func laneSources(f *ir.Func, v ir.Value) []ir.Value {
	switch f.Op(v) {
	case ir.Splat, ir.Concat, ir.Subvector, ir.InsertSubvector, ir.Reverse, ir.Splice, ir.Interleave, ir.Deinterleave:
		return f.Args(v)
	case ir.ExtractLane:
		return f.Args(v)[:1]
	case ir.InsertLane:
		return f.Args(v)[:2]
	case ir.Shuffle:
		used := 1
		for _, lane := range f.Mask(v) {
			if lane < 0 {
				return nil
			}
			if int(lane) >= f.Type(f.Arg(v, 0)).Lanes() {
				used = 2
			}
		}
		return f.Args(v)[:used]
	}
	return nil
}

// knownOfAll returns what some values share. Lowering may move a lane into a wider scalar, of which it says nothing.
func knownOfAll(f *ir.Func, values []ir.Value, width, depth int) Known {
	all := Known{Width: width}
	for i, v := range values {
		k := knownBits(f, v, depth)
		if i == 0 {
			all = k
		}
		all = all.either(k)
		if all.Zero|all.One == 0 || k.Width != width {
			return Known{Width: width}
		}
	}
	return all
}

// knownPhi knows the sign and the low zeros of a counter, and else looks only a little way into the operands.
func knownPhi(f *ir.Func, phi ir.Value, depth int) Known {
	args, width := f.Args(phi), f.Type(phi).ElemBits()
	depth = max(depth+1, maxDepth-2)
	for i := 0; i < 2 && len(args) == 2; i++ {
		next := f.Resolve(args[i])
		if f.Op(next) != ir.Add || f.Resolve(f.Arg(next, 0)) != phi {
			continue
		}
		start, step := knownBits(f, args[1-i], depth), knownBits(f, f.Arg(next, 1), depth)
		// Adding the step keeps the zeros that both end in.
		k := Known{Zero: ir.LowBits(min(start.TrailingZeros(), step.TrailingZeros())), Width: width}
		if f.At(next).Has(ir.NSW) && start.IsNonNegative() && step.IsNonNegative() {
			return k.nonNegative()
		}
		return k
	}
	if len(args) > maxPhiOperands {
		return Known{Width: width}
	}
	return knownOfAll(f, args, width, depth)
}

func knownCast(f *ir.Func, v ir.Value, depth int) Known {
	in, x := f.At(v), f.Arg(v, 0)
	width := in.Type.ElemBits()
	switch in.Op {
	case ir.Trunc:
		return knownBits(f, x, depth).resized(width)
	case ir.ZExt, ir.PtrToInt, ir.IntToPtr:
		k := knownBits(f, x, depth)
		if in.Has(ir.NonNeg) {
			k = k.nonNegative()
		}
		k.Zero |= ^ir.LowBits(k.Width)
		return k.resized(width)
	case ir.SExt:
		return knownBits(f, x, depth).signExtended(width)
	case ir.Bitcast:
		if f.Type(x).ElemBits() == width {
			return knownBits(f, x, depth)
		}
	}
	return Known{Width: width}
}

func knownBinary(f *ir.Func, v ir.Value, depth int) Known {
	in := f.At(v)
	x, y := knownBits(f, f.Arg(v, 0), depth), knownBits(f, f.Arg(v, 1), depth)
	var k Known
	switch in.Op {
	case ir.And:
		return Known{x.Zero | y.Zero, x.One & y.One, x.Width}
	case ir.Or:
		return Known{x.Zero & y.Zero, x.One | y.One, x.Width}
	case ir.Xor:
		return Known{x.Zero&y.Zero | x.One&y.One, x.Zero&y.One | x.One&y.Zero, x.Width}
	case ir.Add:
		k = x.plus(y, 0)
	case ir.Mul:
		k = x.times(y)
	case ir.Sub:
		k = x.plus(y.not(), 1)
		cannotBorrow := in.Has(ir.NUW) || x.One >= y.Max()
		if cannotBorrow { // then the difference is at most x
			k.Zero |= atMost(x.Max(), x.Width).Zero &^ k.One
		}
		return k
	case ir.Shl, ir.LShr, ir.AShr:
		return knownShift(in, x, y)
	default:
		return knownBound(in.Op, x, y)
	}
	// A sum or a product of such numbers could only turn negative by overflowing.
	if in.Has(ir.NSW) && x.IsNonNegative() && y.IsNonNegative() {
		return k.nonNegative()
	}
	return k
}

// knownBound covers the operations whose result is bounded by their operands.
func knownBound(op ir.Op, x, y Known) Known {
	unsigned := x.IsNonNegative() && y.IsNonNegative() // so a signed operation does what the unsigned one does
	switch {
	case op == ir.UDiv, op == ir.SDiv && unsigned:
		return atMost(x.Max()/max(1, y.One), x.Width)
	case op == ir.URem, op == ir.SRem && unsigned:
		return atMost(min(x.Max(), y.Max()-1), x.Width)
	case op == ir.UMin, op == ir.SMin && unsigned:
		return atMost(min(x.Max(), y.Max()), x.Width)
	case op == ir.SMax && !unsigned && (x.IsNonNegative() || y.IsNonNegative()):
		return Known{Width: x.Width}.nonNegative()
	case op == ir.UMax, op == ir.SMin, op == ir.SMax:
		return x.either(y)
	case op == ir.USubSat:
		return atMost(x.Max(), x.Width)
	case op == ir.UAvg, op == ir.UAbsDiff:
		return atMost(max(x.Max(), y.Max()), x.Width)
	case op == ir.UMulHi:
		return atMost(ir.LowBits(max(0, x.ActiveBits()+y.ActiveBits()-x.Width)), x.Width)
	}
	return Known{Width: x.Width}
}

func knownShift(in *ir.Inst, x, by Known) Known {
	if by.One >= uint64(x.Width) { // the least count already makes poison
		return Known{Width: x.Width}
	}
	n, all := int(by.One), ir.LowBits(x.Width)
	switch {
	case in.Op == ir.Shl:
		k := Known{Zero: ir.LowBits(x.TrailingZeros() + n)}
		if by.IsConst() {
			k = Known{Zero: x.Zero<<n | ir.LowBits(n), One: x.One << n}
		}
		k = k.resized(x.Width)
		if in.Has(ir.NSW) && x.IsNonNegative() {
			return k.nonNegative()
		}
		return k
	case by.IsConst() && in.Op == ir.LShr:
		return Known{x.Zero>>n | all&^(all>>n), x.One >> n, x.Width}
	case by.IsConst():
		return Known{x.Zero >> n, x.One >> n, x.Width - n}.signExtended(x.Width)
	case in.Op == ir.LShr || x.IsNonNegative():
		return atMost(x.Max()>>n, x.Width)
	}
	return Known{Width: x.Width}
}
