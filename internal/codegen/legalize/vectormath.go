package legalize

import (
	"github.com/weft/weft/internal/codegen/veclib"
	"github.com/weft/weft/internal/ir"
)

// callVectorLibrary calls the library's variant of v's function, or returns None if it has none.
//
//	sin <8 x double>    =>    call _ZGVdN4v_sin (low half);  call _ZGVdN4v_sin (high half)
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
	function, _ := l.opts.Library.Find(l.target.Info().VectorISAs, l.libraryName(v, t), t)
	if function.Stores > 0 {
		return l.resultOfPair(v, function)
	}
	return l.callVariant(function, pure, t, l.Args(v))
}

// libraryLanes returns the lanes of the library's function that suits v best, or 0 if it has none: the fewest that
// cover v, or else the most.
func (l *Legalizer) libraryLanes(v ir.Value) int {
	const maxLanes = 64
	if l.opts.Library == nil {
		return 0
	}
	t, best := l.Type(v), 0
	for lanes := 2; lanes <= maxLanes && best < t.Lanes(); lanes *= 2 {
		if l.libraryName(v, t.WithLanes(lanes)) != "" {
			best = lanes
		}
	}
	return best
}

// libraryName returns the name under which the vector library has v's function on the type t, if it does.
func (l *Legalizer) libraryName(v ir.Value, t ir.Type) string {
	isas, name := l.target.Info().VectorISAs, mathName(l.At(v))
	if both := l.pairName(v); both != "" && both != name {
		// A call that takes a pointer for each lane is slower than two calls, so it is made only if the source has it.
		function, found := l.opts.Library.Find(isas, both, t)
		if found && (function.Pointers == veclib.Linear || l.At(v).Aux == pairedInSource) {
			return both
		}
	}
	if l.holds(t) && l.opts.Library.Has(isas, name, t) {
		return name
	}
	return ""
}

// callVariant calls a function of a library. One that takes a mask gets one with every lane set.
func (l *Legalizer) callVariant(fn veclib.Function, attrs ir.FuncAttrs, result ir.Type, args []ir.Value) ir.Value {
	if fn.Masked {
		args = append(args, l.Int(l.Type(args[0]).AsBool(), -1))
	}
	return l.callWith(fn.Conv, attrs, fn.Name, result, args)
}
