package legalize

import (
	"iter"

	"github.com/weft/weft/internal/ir"
)

// A vector with an odd number of lanes is computed in the next power of two. The extra lanes are undefined, so an
// operation that they could disturb is done in pieces, each a power of two of the vector's own lanes:
//
//	add  <3 x i32>    =>    add <4 x i32>
//	sdiv <3 x i32>    =>    sdiv <2 x i32>;  sdiv <1 x i32>
//	load <7 x i32>    =>    load <4 x i32>;  load <2 x i32>;  load <1 x i32>

// widen does an operation on an odd number of lanes.
func (l *Legalizer) widen(v ir.Value) ir.Value {
	op, t := l.Op(v), l.Type(v)
	switch {
	case op.IsDivision(): // a padding lane could trap
		return l.inPieces(v)
	case op.IsOneOf(ir.Math, ir.FRem) && l.libraryLanes(v) == 0: // a padding lane would cost a call
		return l.inPieces(v)
	case op.IsLanewise() || op.IsOneOf(ir.Splat, ir.StepVector, ir.LaneMask):
		return l.unpad(t, l.onPadded(v))
	case op == ir.Load || op == ir.Store:
		return l.accessInPieces(v)
	case op == ir.Bitcast:
		return l.bitcast(t, l.Arg(v, 0))
	case op == ir.Reduce:
		return l.reduceInPieces(v)
	case op == ir.FirstSet: // a set lane after the last gives the answer for none
		x := l.Arg(v, 0)
		return l.Like(v, t, l.padWith(x, l.Int(l.Type(x), -1)))
	case op == ir.CountSet:
		x := l.Arg(v, 0)
		return l.Like(v, t, l.padWith(x, l.Zero(l.Type(x))))
	case op == ir.InsertLane:
		return l.unpad(t, l.Apply(op, l.pad(l.Arg(v, 0)), l.Arg(v, 1), l.Arg(v, 2)))
	case op == ir.ExtractLane:
		return l.Like(v, t, l.pad(l.Arg(v, 0)), l.Arg(v, 1))
	case maskOperand(op) >= 0:
		return l.widenMasked(v)
	}
	return l.expand(v)
}

// pad returns x with undefined lanes added up to a power of two.
func (l *Legalizer) pad(x ir.Value) ir.Value {
	t := l.Type(x)
	if !t.IsVector() {
		return x
	}
	if l.Op(x) == ir.Subvector {
		return l.Arg(x, 0)
	}
	if uniform := l.Retype(x, paddedType(t)); uniform != ir.None {
		return uniform
	}
	return l.padWith(x, ir.None)
}

// padWith fills the new lanes with those of a uniform constant, or with none.
func (l *Legalizer) padWith(x, filler ir.Value) ir.Value {
	t := l.Type(x)
	return l.permute(paddedType(t), func(i int) (ir.Value, int) {
		if i < t.Lanes() {
			return x, i
		}
		return filler, 0
	})
}

// unpad undoes pad.
func (l *Legalizer) unpad(t ir.Type, wide ir.Value) ir.Value {
	if uniform := l.Retype(wide, t); uniform != ir.None {
		return uniform
	}
	return l.unplaced(ir.Subvector, 0, t, wide)
}

// onPadded does an operation with padding. Wide operands that are still in two registers stay so.
func (l *Legalizer) onPadded(v ir.Value) ir.Value {
	var space [4]ir.Value
	in, args := *l.At(v), space[:0]
	in.Type = paddedType(in.Type)
	staysApart := in.Op.IsLanewise() && !in.Type.IsBool()
	for _, arg := range l.Args(v) {
		arg = l.pad(arg)
		args = append(args, arg)
		if t := l.Type(arg); t.IsVector() && !t.IsBool() && !l.Op(arg).IsConst() {
			staysApart = staysApart && l.Op(arg) == ir.Concat && t.Bytes() > wholeRegisterBytes
		}
	}
	if staysApart {
		return l.InHalves(l.New(in, args...))
	}
	return l.Emit(in, args...)
}

// widenMasked turns the new lanes off.
func (l *Legalizer) widenMasked(v ir.Value) ir.Value {
	var space [4]ir.Value
	args := append(space[:0], l.Args(v)...)
	for i, arg := range args {
		if i == maskOperand(l.Op(v)) {
			args[i] = l.padWith(arg, l.Zero(l.Type(arg)))
		} else {
			args[i] = l.pad(arg)
		}
	}
	t := l.Type(v)
	if t == ir.Void {
		return l.Like(v, t, args...)
	}
	return l.unpad(t, l.Like(v, paddedType(t), args...))
}

// pieces yields the start and length of the powers of two that make up n, the largest first.
func pieces(n int) iter.Seq2[int, int] {
	return func(yield func(first, size int) bool) {
		for first := 0; first < n; {
			size := 1 << ir.Log2(n-first)
			if !yield(first, size) {
				return
			}
			first += size
		}
	}
}

// joinPieces returns the vector whose runs of lanes piece gives.
func (l *Legalizer) joinPieces(t ir.Type, piece func(first, lanes int) ir.Value) ir.Value {
	if !t.IsBool() {
		return l.unpad(t, l.concatPieces(paddedType(t), 0, t.Lanes(), piece))
	}
	// The pieces of a mask may differ in the width of their lanes.
	var origins []origin
	for first, lanes := range pieces(t.Lanes()) {
		x := piece(first, lanes)
		for i := range lanes {
			origins = append(origins, origin{x, i})
		}
	}
	return l.permute(t, func(i int) (ir.Value, int) { return origins[i].from, origins[i].lane })
}

// concatPieces returns a vector that starts with the n lanes from first on, in a form that is free to take apart.
func (l *Legalizer) concatPieces(t ir.Type, first, n int, piece func(first, lanes int) ir.Value) ir.Value {
	switch half := t.Halved(); {
	case n == t.Lanes():
		return piece(first, n)
	case half.Lanes() == 1:
		return l.InsertAt(l.Undef(t), l.Extract(piece(first, 1), 0), 0)
	case n <= half.Lanes():
		return l.Concat(l.concatPieces(half, first, n, piece), l.Undef(half))
	default:
		low := piece(first, half.Lanes())
		return l.Concat(low, l.concatPieces(half, first+half.Lanes(), n-half.Lanes(), piece))
	}
}

// inPieces does a lanewise operation on exactly its own lanes.
func (l *Legalizer) inPieces(v ir.Value) ir.Value {
	t := l.Type(v)
	return l.joinPieces(t, func(first, lanes int) ir.Value {
		var space [4]ir.Value
		args := append(space[:0], l.Args(v)...)
		for i, arg := range args {
			if l.Type(arg).IsVector() {
				args[i] = l.Subvector(arg, first, lanes)
			}
		}
		return l.Like(v, t.WithLanes(lanes), args...)
	})
}

// unwrap does an operation on vectors of one lane, as one on scalars.
func (l *Legalizer) unwrap(v ir.Value) ir.Value {
	switch in := *l.At(v); in.Op {
	case ir.Splat:
		return l.unplaced(ir.Splat, 0, in.Type, l.Arg(v, 0))
	case ir.Concat:
		if l.shapeOf(in.Type) == halved {
			return l.split(v)
		}
	case ir.Load:
		return l.Splat(in.Type, l.loadPart(v, in.Type.Elem(), 0))
	case ir.Store:
		return l.storePart(v, l.Extract(l.Arg(v, 1), 0), 0)
	case ir.Bitcast:
		return l.bitcast(in.Type, l.Arg(v, 0))
	case ir.Reduce, ir.ExtractLane:
		return l.scalarAt(l.Arg(v, 0), 0)
	case ir.InsertLane:
		return l.Splat(in.Type, l.Arg(v, 1))
	}
	if l.Op(v).IsLanewise() {
		return l.scalarize(v)
	}
	return l.expand(v)
}
