package simplify

import "github.com/weft/weft/internal/ir"

// foldVector folds an operation across lanes.
func foldVector(f *ir.Func, v ir.Value, args []ir.Value) ir.Value {
	if same := vectorIdentity(f, v, args); same != ir.None {
		return same
	}
	isScalable := f.Type(v).IsScalable() || len(args) > 0 && f.Type(args[0]).IsScalable()
	if isScalable || !allNumbers(f, args) {
		return ir.None
	}
	return foldConstantVectors(f, v, args)
}

// vectorIdentity folds what moves no lane, or moves lanes back. A constant whose lanes are all equal stays so
// however they move: Retype gives it in the new type, and None for any other value.
func vectorIdentity(f *ir.Func, v ir.Value, args []ir.Value) ir.Value {
	switch t := f.Type(v); f.Op(v) {
	case ir.Splat:
		return f.Retype(args[0], t)
	case ir.ExtractLane:
		return ofType(f, extractIdentity(f, args[0], args[1]), t)
	case ir.InsertLane: // insert(x, extract(x, i), i) => x
		if y := args[1]; f.Op(y) == ir.ExtractLane && operand(f, y, 0) == args[0] && operand(f, y, 1) == args[2] {
			return args[0]
		}
	case ir.Shuffle:
		return shuffleIdentity(f, v, args)
	case ir.Concat:
		return concatIdentity(f, args[0], args[1], t)
	case ir.Subvector:
		return subvectorIdentity(f, args[0], int(f.At(v).Aux), t)
	case ir.InsertSubvector: // a part that is as large as the whole replaces it
		return ofType(f, args[1], t)
	case ir.Reverse:
		switch x := args[0]; f.Op(x) {
		case ir.Reverse: // reverse(reverse y) => y
			return operand(f, x, 0)
		case ir.Splat: // reverse(splat y) => splat y
			return x
		}
		return f.Retype(args[0], t)
	case ir.Deinterleave: // deinterleave(interleave(y, z), 1 of 2) => z
		if x := args[0]; f.Op(x) == ir.Interleave && uint64(len(f.Args(x))) == f.At(v).Aux {
			return operand(f, x, int(f.At(v).Sub))
		}
		return f.Retype(args[0], t)
	}
	return ir.None
}

// laneLimit is more lanes than any vector has, and fits an int.
const laneLimit = 1 << 20

// extractIdentity finds a lane of x.
//
//	extract(insert(x, y, 2), 2)  =>  y
//	extract(splat y, i)          =>  y, which refines the poison of an i that is out of range
func extractIdentity(f *ir.Func, x, index ir.Value) ir.Value {
	if lane, ok := f.Uint(index); ok && lane < laneLimit {
		return laneValue(f, x, int(lane))
	}
	if f.Op(x) == ir.Splat {
		return operand(f, x, 0)
	}
	return ir.None
}

// concatIdentity folds the concatenation, of type t, of two vectors.
//
//	concat(low half of x, high half of x)  =>  x
func concatIdentity(f *ir.Func, low, high ir.Value, t ir.Type) ir.Value {
	if low == high {
		return f.Retype(low, t)
	}
	if f.Op(low) != ir.Subvector || f.Op(high) != ir.Subvector {
		return ir.None
	}
	areAdjacent := f.At(low).Aux == 0 && f.At(high).Aux == uint64(t.Lanes()/2)
	if x := operand(f, low, 0); areAdjacent && operand(f, high, 0) == x {
		return ofType(f, x, t)
	}
	return ir.None
}

// shuffleIdentity folds a shuffle that reads one vector at most. An undefined lane may be given any value.
//
//	shuffle(x, y, <4, undef, 6, 7>)    =>  y
//	shuffle(splat z, y, <3, 0, 0, 1>)  =>  splat z
func shuffleIdentity(f *ir.Func, v ir.Value, args []ir.Value) ir.Value {
	n := f.Type(args[0]).Lanes()
	source, inPlace := ir.None, true
	for i, lane := range f.Mask(v) {
		if lane < 0 {
			continue
		}
		from := args[int(lane)/n]
		if source != ir.None && from != source {
			return ir.None
		}
		source, inPlace = from, inPlace && int(lane)%n == i
	}
	switch {
	case source == ir.None:
		return f.Undef(f.Type(v))
	case inPlace || f.Op(source) == ir.Splat:
		return ofType(f, source, f.Type(v))
	}
	return f.Retype(source, f.Type(v))
}

// subvectorIdentity folds the part of x, of type t, that starts at a lane.
//
//	high half of concat(y, z)                =>  z
//	part at i of insertsubvector(y, z at i)  =>  z
func subvectorIdentity(f *ir.Func, x ir.Value, first int, t ir.Type) ir.Value {
	// A fixed part of a scalable vector counts lanes in other units than the halves do.
	for f.Op(x) == ir.Concat && f.Type(x) != t && f.Type(x).IsScalable() == t.IsScalable() {
		half := f.Type(x).Lanes() / 2
		if straddles := first%half+t.Lanes() > half; straddles {
			return ir.None
		}
		x, first = operand(f, x, first/half), first%half
	}
	switch in := f.At(x); {
	case in.Type == t:
		return x
	case in.Op == ir.InsertSubvector && in.Aux == uint64(first):
		return ofType(f, operand(f, x, 1), t)
	}
	return f.Retype(x, t)
}
