package legalize

import (
	"github.com/weft/weft/internal/codegen/veclib"
	"github.com/weft/weft/internal/ir"
)

// twinKey names a result of a call that gives two.
type twinKey struct {
	block   ir.Block
	operand ir.Value
	fn      ir.MathFunc
}

// hasTwin reports whether the block computes the other result of v's function on the operand that v's source has.
func (l *Legalizer) hasTwin(v ir.Value) bool { return l.At(v).Aux >= twinned }

// The Aux of a sine or cosine whose block needs the other one too, and of one that the source asks for with it.
const (
	twinned = 1 + iota
	joint
)

// markTwins finds the sines and cosines that can share a call.
func (l *Legalizer) markTwins(v ir.Value) {
	fn := ir.MathFunc(l.At(v).Sub)
	if !fn.IsSinOrCos() && fn != ir.SinPi && fn != ir.CosPi {
		return
	}
	if l.twins == nil {
		l.twins = map[twinKey]ir.Value{}
	}
	x := l.Resolve(l.Arg(v, 0))
	l.twins[twinKey{l.Block, x, fn}] = v
	twin, _ := fn.Twin()
	if other, ok := l.twins[twinKey{l.Block, x, twin}]; ok {
		if l.At(v).Aux = twinned; l.At(v).Pos == l.At(other).Pos {
			l.At(v).Aux = joint
		}
		l.At(other).Aux = l.At(v).Aux
	}
}

// jointName returns the function of two results that is to compute v, if one is.
func (l *Legalizer) jointName(v ir.Value) string {
	in := l.At(v)
	switch fn := ir.MathFunc(in.Sub); {
	case in.Op != ir.Math:
	case fn.SplitsNumber():
		return fn.String()
	case fn.IsSinOrCos() && l.hasTwin(v):
		return "sincos"
	case (fn == ir.SinPi || fn == ir.CosPi) && in.Type.IsVector():
		return "sincospi"
	}
	return ""
}

// jointResult calls a function of two results, unless this block has done so, and returns the one that v is.
func (l *Legalizer) jointResult(v ir.Value, function veclib.Function) ir.Value {
	fn, x := ir.MathFunc(l.At(v).Sub), l.Arg(v, 0)
	key := twinKey{l.Block, x, fn}
	if l.twins == nil {
		l.twins = map[twinKey]ir.Value{}
	}
	if _, ok := l.twins[key]; !ok && l.target.Info().Routines[function.Name].ReturnsBoth {
		l.callForBoth(l.target.Info().Routines[function.Name].Name, fn.Pair(), x)
	} else if !ok {
		types, pair := [2]ir.Type{l.Type(x), l.Type(x)}, fn.Pair()
		if pair[0] == ir.FrexpFraction {
			types[1] = ir.I32
		}
		var slots [2]ir.Value
		args, returned := []ir.Value{x}, ir.Void
		for i, t := range types {
			if i == 0 && function.Returns {
				returned = t
				continue
			}
			slots[i] = l.slotFor(t)
			args = l.appendPlaces(args, slots[i], t, function.Pointers)
		}
		result := l.callVariant(function, ir.NoUnwind, returned, args)
		for i, slot := range slots {
			if slot != ir.None {
				result = l.Load(types[i], slot, types[i].Elem().Bytes()&-types[i].Elem().Bytes())
			}
			l.twins[twinKey{l.Block, x, pair[i]}] = result
		}
	}
	if fn == ir.FrexpExponent {
		return l.Resize(ir.SExt, l.Type(v), l.twins[key])
	}
	return l.twins[key]
}

func (l *Legalizer) callForBoth(name string, pair [2]ir.MathFunc, x ir.Value) {
	t := l.Type(x)
	sig := ir.NewSignature(t, t)
	sig.Attrs, sig.Results = ir.NoUnwind, append(sig.Results, sig.Results[0])
	l.note(LibraryCall, t)
	both := l.Call(sig, l.Extern(l.pointer, name), x)
	for i, fn := range pair {
		l.twins[twinKey{l.Block, x, fn}] = l.append(l.New(ir.Inst{Op: ir.Result, Type: t, Pos: l.Pos, Aux: uint64(i)}, both))
	}
}

// appendPlaces appends the arguments that tell a function where a result goes.
func (l *Legalizer) appendPlaces(args []ir.Value, slot ir.Value, t ir.Type, kind veclib.Pointers) []ir.Value {
	if kind == veclib.Linear {
		return append(args, slot)
	}
	pointers, size := t.WithElem(l.pointer).WithLanes(t.Bits()/l.pointer.Bits()), t.Elem().Bytes()
	for first := 0; first < t.Lanes(); first += pointers.Lanes() {
		offsets := l.ConstLanes(pointers, func(i int) uint64 { return uint64((first + i) * size) })
		args = append(args, l.Apply(ir.Add, l.Splat(pointers, slot), offsets))
	}
	return args
}

func (l *Legalizer) callVariant(function veclib.Function, attrs ir.FuncAttrs, result ir.Type, args []ir.Value) ir.Value {
	if function.Masked {
		args = append(args, l.Int(l.Type(args[0]).AsBool(), -1))
	}
	return l.callWith(function.Conv, attrs, function.Name, result, args)
}

// libraryName returns the name under which the vector library has v's function on the type t, if it does.
// It does not merge two calls into one that takes a pointer for each lane, which is slower than they are.
func (l *Legalizer) libraryName(v ir.Value, t ir.Type) string {
	isas, name := l.target.Info().VectorISAs, mathName(l.At(v))
	if both := l.jointName(v); both != "" && both != name {
		if function, ok := l.opts.Library.Find(isas, both, t); ok && (function.Pointers == veclib.Linear || l.At(v).Aux == joint) {
			return both
		}
	}
	if l.holds(t) && l.opts.Library.Has(isas, name, t) {
		return name
	}
	return ""
}

// libraryLanes returns the lanes of the library's function that suits v best, or 0 if it has none.
func (l *Legalizer) libraryLanes(v ir.Value) int {
	const maxLanes = 64
	t, best := l.Type(v), 0
	for lanes := 2; lanes <= maxLanes && best < t.Lanes() && l.opts.Library != nil; lanes *= 2 {
		if l.libraryName(v, t.WithLanes(lanes)) != "" {
			best = lanes
		}
	}
	return best
}

func (l *Legalizer) callVectorLibrary(v ir.Value) ir.Value {
	t, lanes := l.Type(v), l.libraryLanes(v)
	switch {
	case lanes == 0 || lanes > t.Lanes() && t.IsScalable():
		return ir.None
	case lanes < t.Lanes():
		l.note(Split, t)
		return l.InHalves(v)
	case lanes > t.Lanes():
		// Repeating the lanes keeps the padding off the library's slow paths.
		var space [2]ir.Value
		args := append(space[:0], l.Args(v)...)
		for i, arg := range args {
			args[i] = l.Concat(arg, arg)
		}
		return l.Subvector(l.Like(v, t.WithLanes(2*t.Lanes()), args...), 0, t.Lanes())
	}
	name := l.libraryName(v, t)
	function, _ := l.opts.Library.Find(l.target.Info().VectorISAs, name, t)
	if function.Stores > 0 {
		return l.jointResult(v, function)
	}
	return l.callVariant(function, pure, t, l.Args(v))
}
