package vectorize

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
	"github.com/weft/weft/internal/ir/scev"
)

// way is an address that an access may have, and when it has it. LLVM merges the accesses of the arms of a branch into
// one through a chosen pointer, which would take a gather. Each way becomes an access of its own again.
//
//	p := c ? x : y                a := load x[i] under c
//	v := p[i]           =>        b := load y[i] under !c
//	                              v := select(c, a, b)
type way struct {
	address ir.Value // in the plan
	expr    scev.Expr
	object  ir.Value
	mask    ir.Value
}

// Bounds on the search for ways.
const (
	maxWays      = 4
	addressDepth = 4
)

// pick says which operand a select or a phi of the source takes. It holds for all that choose alike.
type pick struct {
	choice  ir.Value
	operand int
}

// accessEachWay restates a load or a store.
func (fl *flattener) accessEachWay(v, mask ir.Value) ir.Value {
	address := fl.Arg(v, 0)
	ways := fl.waysOf(v, mask, nil)
	if len(ways) < 2 || len(ways) > maxWays || slices.ContainsFunc(ways, fl.isIrregular) {
		return fl.access(v, way{fl.inPlan(address), fl.scev.Of(address), fl.objects[v], mask})
	}
	fl.note("an access through a chosen address, once for each choice")
	value := fl.access(v, ways[0])
	for _, w := range ways[1:] {
		own := fl.access(v, w)
		if fl.Op(v) == ir.Load {
			value = fl.Select(w.mask, own, value)
		}
	}
	return value
}

// isIrregular reports whether the address of a way depends on more than counters and cursors.
func (fl *flattener) isIrregular(w way) bool {
	return slices.ContainsFunc(w.expr.Terms, func(t scev.Term) bool {
		in := fl.At(t.Factors[0].Value)
		return fl.scev.Varies(t) && (in.Op != ir.Phi || in.Block != fl.loop.Header)
	})
}

// waysOf returns the ways of an access under a mask, once some choices are made. It returns none if there is no choice.
func (fl *flattener) waysOf(access, mask ir.Value, picks []pick) (ways []way) {
	address := fl.Arg(access, 0)
	choice := fl.choiceIn(address, picks)
	switch {
	case choice == ir.None && len(picks) == 0:
		return nil
	case choice == ir.None || len(picks) == maxWays-1:
		w := way{object: fl.objectAfter(access, picks), mask: mask}
		w.address, w.expr = fl.addressAfter(address, picks, addressDepth)
		return []way{w}
	}
	for operand := range fl.Args(choice) {
		taken := fl.whenTaken(choice, operand, mask)
		if !fl.IsZero(taken) {
			ways = append(ways, fl.waysOf(access, taken, append(slices.Clip(picks), pick{choice, operand}))...)
		}
	}
	return ways
}

// whenTaken returns the lanes of a mask in which a select or a phi takes one of its operands.
func (fl *flattener) whenTaken(choice ir.Value, operand int, mask ir.Value) ir.Value {
	if fl.Op(choice) == ir.Phi {
		taken, isForward := fl.edges[fl.Blocks[fl.At(choice).Block].Preds[operand]]
		if !isForward {
			return fl.Bool(false)
		}
		return fl.Apply(ir.And, mask, taken)
	}
	cond := fl.inPlan(fl.Arg(choice, 0))
	if !fl.IsOnes(mask) {
		cond = fl.Apply(ir.Freeze, cond) // it may be poison where the access does not run
	}
	return fl.Apply(ir.And, mask, [...]ir.Value{fl.Bool(false), cond, fl.Not(cond)}[operand])
}

// isChoice reports whether v is a select of the loop, or a phi that joins a few arms of it.
func (p *plan) isChoice(v ir.Value) bool {
	in := p.At(v)
	joinsArms := in.Op == ir.Phi && in.Block != p.loop.Header && len(p.Args(v)) <= maxWays
	return (in.Op == ir.Select || joinsArms) && p.loop.Innermost && p.loop.Defines(p.Func, v)
}

// picked returns what v is once some choices are made.
func (p *plan) picked(v ir.Value, picks []pick) ir.Value {
	for _, made := range picks {
		if !p.isChoice(v) || p.Op(v) != p.Op(made.choice) {
			continue
		}
		sameBranch := p.Op(v) == ir.Phi && p.At(v).Block == p.At(made.choice).Block
		if sameBranch || p.Op(v) == ir.Select && p.Arg(v, 0) == p.Arg(made.choice, 0) {
			return p.picked(p.Arg(v, made.operand), picks)
		}
	}
	return v
}

// choiceIn returns a choice that an address still depends on, in its base or else in an index, or None.
func (p *plan) choiceIn(address ir.Value, picks []pick) (inIndex ir.Value) {
	for range addressDepth {
		address = p.picked(address, picks)
		if p.isChoice(address) {
			return address
		}
		if p.Op(address) != ir.PtrAdd || !p.loop.Defines(p.Func, address) {
			break
		}
		index := p.picked(p.Arg(address, 1), picks)
		if isExtension(p.Op(index)) {
			index = p.picked(p.Arg(index, 0), picks)
		}
		if p.isChoice(index) {
			inIndex = index
		}
		address = p.Arg(address, 0)
	}
	return inIndex
}

// addressAfter restates an address, or a part of one, as it is once some choices are made.
func (p *plan) addressAfter(v ir.Value, picks []pick, depth int) (ir.Value, scev.Expr) {
	v = p.picked(v, picks)
	switch in := *p.At(v); {
	case depth < 0 || !p.loop.Defines(p.Func, v):
	case in.Op == ir.PtrAdd:
		base, baseExpr := p.addressAfter(p.Arg(v, 0), picks, depth-1)
		index, indexExpr := p.addressAfter(p.Arg(v, 1), picks, depth-1)
		return p.PtrAdd(base, index, in.Aux, 0), p.scev.Sum(baseExpr, indexExpr, int64(in.Aux))
	case isExtension(in.Op):
		narrow := p.picked(p.Arg(v, 0), picks)
		isSigned := in.Op == ir.SExt || in.Has(ir.NonNeg)
		return p.Cast(in.Op, in.Type, p.inPlan(narrow)), p.scev.Extension(narrow, isSigned, in.Type)
	}
	return p.inPlan(v), p.scev.Of(v)
}

// objectAfter returns the object of an access once some choices are made. A pointer that is chosen has escaped, so
// whatever it is traced to now is taken to meet the objects that it may come from.
func (p *plan) objectAfter(access ir.Value, picks []pick) ir.Value {
	object := p.objects[access]
	for range maxWays {
		arm := p.picked(object, picks)
		if arm == object {
			break
		}
		object = analysis.Object(p.Func, arm)
	}
	return object
}

// loadGuarded widens a load from an invariant address under a mask. It runs once if any lane is set.
func (w *widener) loadGuarded(a *access, mask ir.Value) ir.Value {
	t := ir.Vector(1, w.p.Type(a.value))
	isNeeded := w.Splat(t.AsBool(), w.Reduce(ir.Or, 0, mask))
	return w.splat(w.Extract(w.memory(a, ir.MaskedLoad, t, 0, w.address(a.stream, a.offset), isNeeded, w.Zero(t)), 0))
}
