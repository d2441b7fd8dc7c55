// Package stores finds out whether a module's code may write through a pointer, which it must not do to a string.
//
// It follows the pointer through arithmetic, choices, variables, calls and results, whatever the order in which they
// run. What a function outside the module does is not known, and is taken on trust.
package stores

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// ThroughParam reports whether a function may write to what one of its parameters points at.
func ThroughParam(f *ir.Func, index int) bool {
	s := finder{fates: map[source]fate{}}
	return f.Sig.Params[index].Attrs&ir.ReadOnly == 0 && s.fateOf(source{f, index}).store != ir.None
}

// Through returns a store or a call of f that may write through one of some pointers, or None.
// Those of other functions count where f gets them as results.
func Through(f *ir.Func, pointers map[*ir.Func][]ir.Value) ir.Value {
	if f == nil || len(pointers) == 0 {
		return ir.None
	}
	s := finder{pointers, map[source]fate{}}
	return s.fateOf(source{f, given}).store
}

type finder struct {
	pointers map[*ir.Func][]ir.Value
	fates    map[source]fate
}

// source is where pointers come from: a parameter of a function, or the finder's own pointers in it.
type source struct {
	f     *ir.Func
	param int
}

const given = -1

// taint says which members of a struct may be derived from the pointers. Any other value is so as a whole, or not.
type taint uint64

const whole = ^taint(0)

func member(i uint64) taint { return 1 << (i % 64) }

func wholeIf(isDerived bool) taint {
	if isDerived {
		return whole
	}
	return 0
}

// fate is what a function may do with some pointers.
type fate struct {
	store    ir.Value // the first store or call that may write through one, or None
	returned taint
}

func (s *finder) fateOf(from source) fate {
	if known, isKnown := s.fates[from]; isKnown {
		return known
	}
	pointers := s.pointers[from.f]
	if from.param != given {
		pointers = from.f.Params[from.param:][:1]
	}
	s.fates[from] = fate{returned: wholeIf(from.param != given)} // for a recursive call, whose stores this one finds
	s.fates[from] = s.follow(from.f, pointers)
	return s.fates[from]
}

func (s *finder) follow(f *ir.Func, pointers []ir.Value) (result fate) {
	derived := s.derivedFrom(f, pointers)
	for _, block := range f.Blocks {
		for _, v := range block.Insts {
			in, writes := f.At(v), false
			switch {
			case !usesAny(f, v, derived):
			case in.Op == ir.Ret:
				result.returned |= derived[f.Arg(v, 0)]
			case in.Op.IsAccess():
				writes = in.Writes() && derived[f.Arg(v, 0)] != 0
			case isTargetsOwn(f, v):
				writes = in.Writes()
			case in.Op.IsOneOf(ir.Call, ir.Invoke):
				writes = s.ofCall(f, v, derived).store != ir.None
			}
			if writes && result.store == ir.None {
				result.store = v
			}
		}
	}
	return result
}

func usesAny(f *ir.Func, v ir.Value, derived []taint) bool {
	return slices.ContainsFunc(f.Args(v), func(arg ir.Value) bool { return derived[arg] != 0 })
}

// ofCall returns what a call may do with those of its arguments that are derived.
func (s *finder) ofCall(f *ir.Func, call ir.Value, derived []taint) (all fate) {
	callee := f.Callee(call)
	if callee != nil && callee.Func != nil && len(s.pointers) > 0 {
		all.returned = s.fateOf(source{callee.Func, given}).returned
	}
	for i, arg := range f.Args(call)[1:] {
		switch {
		case derived[arg] == 0:
		case callee == nil:
			return fate{store: call, returned: whole}
		case callee.Func == nil || i >= len(callee.Sig.Params):
			all.returned = whole
		default:
			own := s.fateOf(source{callee.Func, i})
			all.returned |= own.returned
			if own.store != ir.None && callee.Sig.Params[i].Attrs&ir.ReadOnly == 0 {
				all.store = call
			}
		}
	}
	return all
}

// isTargetsOwn reports whether v is inline assembly, or a call of one of the CPU's intrinsics.
func isTargetsOwn(f *ir.Func, v ir.Value) bool {
	return f.Op(v) == ir.Asm || f.Op(v) == ir.Call && f.Callee(v) != nil && f.Callee(v).IsIntrinsic()
}

// derivedFrom marks the values that may point into the same memory as one of some pointers.
func (s *finder) derivedFrom(f *ir.Func, pointers []ir.Value) []taint {
	derived := make([]taint, len(f.Insts))
	holders := map[ir.Value]bool{} // the objects that such a value is stored in
	for _, pointer := range pointers {
		derived[pointer] = whole
	}
	for changed := true; changed; {
		changed = false
		for _, block := range f.Blocks {
			for _, v := range block.Insts {
				more := s.passedOn(f, v, derived, holders) &^ derived[v]
				derived[v], changed = derived[v]|more, changed || more != 0
				if more != 0 && f.Op(v) == ir.Store {
					holders[analysis.Object(f, f.Arg(v, 0))] = true
				}
			}
		}
	}
	return derived
}

// passedOn returns what an instruction yields or stores that is derived.
func (s *finder) passedOn(f *ir.Func, v ir.Value, derived []taint, holders map[ir.Value]bool) taint {
	switch in := f.At(v); in.Op {
	case ir.Store:
		return derived[f.Arg(v, 1)]
	case ir.Load:
		return wholeIf(in.Type.IsPtr() && holders[analysis.Object(f, f.Arg(v, 0))])
	case ir.PtrAdd:
		return derived[f.Arg(v, 0)]
	case ir.ICmp, ir.MaskedLoad, ir.ExpandLoad, ir.Gather:
		return 0
	case ir.InsertValue:
		return derived[f.Arg(v, 0)] | member(in.Aux)&wholeIf(derived[f.Arg(v, 1)] != 0)
	case ir.ExtractValue:
		return wholeIf(derived[f.Arg(v, 0)]&member(in.Aux) != 0)
	case ir.Call, ir.Invoke:
		if !in.Type.IsPtr() && !in.Type.IsAggregate() {
			return 0
		}
		return s.ofCall(f, v, derived).returned
	}
	return wholeIf(usesAny(f, v, derived))
}
