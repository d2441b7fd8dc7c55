package legalize

import (
	"github.com/weft/weft/internal/codegen/veclib"
	"github.com/weft/weft/internal/ir"
)

// Some library functions give a pair of results: sincos, sincospi, modf and frexp. The IR has an instruction for each
// result, and the first of them in a block makes the call for both.
//
//	s = sin x             call sincos(x, slot0, slot1)
//	c = cos x      =>     s = load slot0
//	                      c = load slot1

// pairedResult names one result of such a call.
type pairedResult struct {
	block   ir.Block
	operand ir.Value
	fn      ir.MathFunc
}

// The Aux of a sine or a cosine says whether its block needs the other one too. Its parts inherit that.
const (
	unpaired       = iota
	pairedInBlock  // the source has two instructions on one operand
	pairedInSource // the source asks for both at once
)

// markPair marks v, and the other function on its operand, if that came earlier in the block.
func (l *Legalizer) markPair(v ir.Value) {
	fn := ir.MathFunc(l.At(v).Sub)
	otherFn, isInPair := fn.Twin()
	if !isInPair || fn.SplitsNumber() { // modf and frexp always give both
		return
	}
	x := l.Resolve(l.Arg(v, 0))
	l.pairs[pairedResult{l.Block, x, fn}] = v
	other, found := l.pairs[pairedResult{l.Block, x, otherFn}]
	if !found {
		return
	}
	mark := uint64(pairedInBlock)
	if l.Origin(l.At(v).Pos) == l.Origin(l.At(other).Pos) {
		mark = pairedInSource
	}
	l.At(v).Aux, l.At(other).Aux = mark, mark
}

// pairName returns the function of two results that is to compute v, if one is.
func (l *Legalizer) pairName(v ir.Value) string {
	in := l.At(v)
	if in.Op != ir.Math {
		return ""
	}
	switch fn := ir.MathFunc(in.Sub); {
	case fn.SplitsNumber():
		return fn.String()
	case fn.IsSinOrCos() && in.Aux != unpaired && !l.target.Info().NoSinCos:
		return "sincos"
	case (fn == ir.SinPi || fn == ir.CosPi) && in.Type.IsVector():
		return "sincospi"
	}
	return ""
}

// resultOfPair calls a function of two results, unless this block has done so, and returns the one that v is.
func (l *Legalizer) resultOfPair(v ir.Value, function veclib.Function) ir.Value {
	fn, x := ir.MathFunc(l.At(v).Sub), l.Arg(v, 0)
	wanted := pairedResult{l.Block, x, fn}
	if _, called := l.pairs[wanted]; !called {
		var results [2]ir.Value
		if routine := l.target.Info().Routines[function.Name]; routine.ReturnsBoth {
			results = l.callForRegisters(routine.Name, x)
		} else {
			results = l.callForSlots(function, fn, x)
		}
		for i, each := range fn.Pair() {
			l.pairs[pairedResult{l.Block, x, each}] = results[i]
		}
	}
	if fn == ir.FrexpExponent {
		return l.Resize(ir.SExt, l.Type(v), l.pairs[wanted])
	}
	return l.pairs[wanted]
}

// callForRegisters calls a function that returns both results.
func (l *Legalizer) callForRegisters(name string, x ir.Value) (results [2]ir.Value) {
	t := l.Type(x)
	sig := ir.NewSignature(t, t)
	sig.Attrs, sig.Results = ir.NoUnwind, append(sig.Results, sig.Results[0])
	l.note(LibraryCall, t)
	both := l.Call(sig, l.Extern(l.pointer, name), x)
	for i := range results {
		results[i] = l.appendResult(t, both, i)
	}
	return results
}

// callForSlots calls a function that stores its second result, and stores or returns its first.
func (l *Legalizer) callForSlots(function veclib.Function, fn ir.MathFunc, x ir.Value) (results [2]ir.Value) {
	types := [2]ir.Type{l.Type(x), l.Type(x)}
	if fn.Pair()[1] == ir.FrexpExponent {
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
	results[0] = l.callVariant(function, ir.NoUnwind, returned, args)
	for i, slot := range slots {
		if slot != ir.None {
			results[i] = l.Load(types[i], slot, laneAlign(types[i]))
		}
	}
	return results
}

// appendPlaces appends the arguments that tell a function where a result goes: one pointer, or vectors of a pointer
// for each lane.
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
