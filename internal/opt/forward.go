package opt

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
	"github.com/weft/weft/internal/ir/scev"
)

// ForwardStores hands a value from a store to the load that reads it at most some iterations later, through phis.
//
//	                               last := x[0]
//	for i := range n {             for i := range n {
//		x[i+1] = x[i] * 3     =>       last *= 3
//	}                                  x[i+1] = last
//	                               }
func (o *Optimizer) ForwardStores(reach int64) {
	o.analyze()
	if len(o.loops.All) == 0 {
		return
	}
	o.aliases.Compute(o.Func)
	before := o.Edition()
	for i := range o.loops.All {
		// In a loop of one block, the store and the load both run in every iteration.
		loop := &o.loops.All[i]
		if len(loop.Blocks) == 1 && len(o.Blocks[loop.Header].Insts) <= straightSize && o.isPlainLoop(loop) {
			o.forwardIn(loop, reach)
		}
	}
	o.leaveAliases()
	if o.Edition() != before {
		o.Sweep()
	}
}

func (o *Optimizer) forwardIn(loop *analysis.Loop, reach int64) {
	o.enterLoop(loop)
	o.scev.Enter(o.Func, &o.loops, loop)
	preheader := ir.NoBlock
	for _, load := range slices.Clone(o.Blocks[loop.Header].Insts) {
		if o.Op(load) != ir.Load || o.At(load).Has(ir.Volatile) {
			continue
		}
		store := o.onlyWriterOf(loop, load)
		if store == ir.None {
			continue
		}
		distance := o.iterationsBetween(store, load)
		if o.updatesVectorInPlace(loop, store, load) {
			distance = 1
		}
		if distance <= 0 || distance > reach {
			continue
		}
		if preheader == ir.NoBlock {
			preheader = o.splitWayIn(loop)
		}
		o.forward(loop, preheader, store, load, distance)
	}
}

// onlyWriterOf returns the store that alone may write what a load reads, if it writes that type to that object.
func (o *Optimizer) onlyWriterOf(loop *analysis.Loop, load ir.Value) ir.Value {
	read, store := analysis.Locate(o.Func, load), ir.None
	for _, v := range o.Blocks[loop.Header].Insts {
		in := o.At(v)
		if !in.Writes() || in.Op == ir.Prefetch { // which only keeps its place among the stores
			continue
		}
		if in.Op != ir.Store || in.Has(ir.Volatile) {
			return ir.None
		}
		written := analysis.Locate(o.Func, v)
		// MayAlias compares the addresses of one iteration, which says all only if neither moves.
		bothStay := !loop.Defines(o.Func, o.Resolve(o.Arg(v, 0))) && !loop.Defines(o.Func, o.Resolve(o.Arg(load, 0)))
		staysApart := bothStay && !o.aliases.MayAlias(&read, &written)
		if staysApart || o.aliases.Distinct(&read, &written) || o.areOtherFields(v, load) {
			continue
		}
		if store != ir.None || written.Object != read.Object || o.DataType(v) != o.Type(load) {
			return ir.None
		}
		store = v
	}
	return store
}

// areOtherFields reports whether a store and a load step through the same records, and never touch the same field.
func (o *Optimizer) areOtherFields(store, load ir.Value) bool {
	gap, stride, inStep := o.gapBetween(store, load)
	if !inStep {
		return false
	}
	record := abs(stride)
	lead := (gap%record + record) % record // of the store, within a record that starts at the load
	read, written := analysis.StoreSize(o.Func, o.Type(load)), analysis.StoreSize(o.Func, o.DataType(store))
	return read > 0 && written > 0 && lead >= read && lead+written <= record
}

// gapBetween returns how many bytes a store lies past a load, if both move by one constant stride.
func (o *Optimizer) gapBetween(store, load ir.Value) (gap, stride int64, inStep bool) {
	from, step, loadSteps := o.scev.Recurrence(o.Arg(load, 0))
	to, storeStep, storeSteps := o.scev.Recurrence(o.Arg(store, 0))
	stride, constant := step.Int()
	inStep = loadSteps && storeSteps && constant && abs(stride) > 0 && step.Equal(storeStep) && from.SameTerms(to)
	return to.Const - from.Const, stride, inStep
}

// iterationsBetween returns how many iterations after a store the load reads just its bytes, or 0.
func (o *Optimizer) iterationsBetween(store, load ir.Value) int64 {
	gap, stride, inStep := o.gapBetween(store, load)
	// Where elements overlap, or the two walk out of step, a load sees parts of several stores.
	size := analysis.StoreSize(o.Func, o.Type(load))
	if !inStep || size <= 0 || abs(stride) < size || gap%stride != 0 {
		return 0
	}
	return gap / stride
}

// updatesVectorInPlace reports whether each iteration loads a vector from one fixed address, and then stores one there.
// A scalar that is updated so is left for the vectorizers, which take it as a reduction.
func (o *Optimizer) updatesVectorInPlace(loop *analysis.Loop, store, load ir.Value) bool {
	address, insts := o.Resolve(o.Arg(load, 0)), o.Blocks[loop.Header].Insts
	if !o.Type(load).IsVector() || o.Resolve(o.Arg(store, 0)) != address {
		return false
	}
	_, step, isAffine := o.scev.Recurrence(address)
	stride, isConstant := step.Int()
	return isAffine && isConstant && stride == 0 && slices.Index(insts, load) < slices.Index(insts, store)
}

// forward replaces a load by a chain of phis, which start with what the first iterations would read. That lies between
// the first iteration's load and its store, in one object, so it can be read even if the loop ends sooner.
func (o *Optimizer) forward(loop *analysis.Loop, preheader ir.Block, store, load ir.Value, distance int64) {
	start, step, _ := o.scev.Recurrence(o.Arg(load, 0))
	in, value := *o.At(load), o.Arg(store, 1)
	align := in.Align()
	if step.Const != 0 {
		align = min(align, int(lowestBit(step.Const)))
	}
	o.Pos = in.Pos
	b := o.folding(preheader)
	for n := distance - 1; n >= 0; n-- {
		address := scev.Expand(b, start.Plus(n*step.Const), o.Type(o.Arg(load, 0)))
		early := b.Load(in.Type, address, align)
		phi := o.NewPhi(loop.Header, in.Type, value, value)
		o.SetArg(phi, int(o.Blocks[preheader].Succs[0].Index), early)
		value = phi
	}
	o.Replace(load, value)
}
