package vectorize

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// Detail is what a report has for the sake of explanations. No choice depends on it.
type Detail struct {
	// Places are those of the loop's instructions, less its inner loops'. The branch that leads back is first.
	Places []ir.Pos
	// Accesses are the two that may meet, if they are the obstacle.
	Accesses []Access
	// Fixed are the loads and stores whose address is the same in every iteration, if they may be to blame.
	Fixed []ir.Value
	// Callees are the functions that the loop calls, if the Remedy is InlineCallee.
	Callees []*ir.Global
	// The vector code has the blocks from FirstBlock up to EndBlock.
	FirstBlock, EndBlock ir.Block
	HasInnerLoops        bool
}

// Access is a load or a store in an obstacle.
type Access struct {
	Pos     ir.Pos
	IsStore bool
}

func (z *Vectorizer) accessPair(a, b ir.Value) []Access {
	f := z.f
	return []Access{{f.At(a).Pos, f.Op(a) == ir.Store}, {f.At(b).Pos, f.Op(b) == ir.Store}}
}

// stopAtConflict ends the planning at two accesses.
func (p *plan) stopAtConflict(c conflict, reason Reason, remedy Remedy) {
	accesses := p.accessPair(c.second.source, c.first.source)
	panic(&obstacle{at: accesses[0].Pos, reason: reason, remedy: remedy, accesses: accesses})
}

// diagnose puts an obstacle in a report. For an explanation it looks for the cause behind it, and prices the loop.
func (z *Vectorizer) diagnose(loop *analysis.Loop, stop *obstacle, report *LoopReport) {
	report.Reason, report.At, report.Remedy = stop.reason, stop.at, stop.remedy
	if !z.opts.Explain {
		return
	}
	report.Accesses = stop.accesses
	if stop.remedy == InlineCallee {
		report.Callees = z.calleesOf(loop)
	}
	if slices.Contains(maybeFromReloading, stop.reason) {
		z.blameReloading(loop, report)
	}
	z.priceObstructed(loop, report)
}

// maybeFromReloading are the obstacles that come of a pointer or a bound which is loaded anew in each iteration:
// addresses then seem to depend on data, and the loop to be a search.
var maybeFromReloading = []Reason{
	DividesAfterExit, LoadsAfterExit, ReadsPastObject, CheckAlwaysFails, ShortSearch, MinorSearch, TooManyChecks,
	UpdatesOnePlace, IndirectConflict, UncheckableOverlap, InnerLoopAndExit,
}

// blameReloading finds a load of a pointer or a bound that stays in the loop since a store may change it.
//
//	for (i = 0; i < n; i++)
//		b->data[i] = 0;        // a store of a char may change b->data itself
func (z *Vectorizer) blameReloading(loop *analysis.Loop, report *LoopReport) {
	f := z.f
	report.Fixed = z.fixedAccesses(loop)
	for _, load := range report.Fixed {
		if f.Op(load) != ir.Load || !z.steersLoop(loop, load) {
			continue
		}
		report.Remedy = UseLocalVariable
		if store := z.movingStoreInto(loop, load, report.Fixed); store != ir.None {
			report.Reason, report.At, report.Accesses = ReloadsField, f.At(load).Pos, z.accessPair(load, store)
			return
		}
	}
}

// fixedAccesses returns the loads and stores whose address would not change if what they load did not.
func (z *Vectorizer) fixedAccesses(loop *analysis.Loop) (accesses []ir.Value) {
	f, isFixed := z.f, map[ir.Value]bool{}
	changes := func(v ir.Value) bool { return loop.Defines(f, v) && !isFixed[v] }
	for _, b := range loop.Blocks {
		for _, v := range f.Blocks[b].Insts {
			switch in := f.At(v); {
			case in.Op.IsOneOf(ir.Load, ir.Store) && !changes(f.Arg(v, 0)):
				isFixed[v], accesses = true, append(accesses, v)
			case in.IsPure() && in.Op != ir.Phi:
				isFixed[v] = !slices.ContainsFunc(f.Args(v), changes)
			}
		}
	}
	return accesses
}

// steersLoop reports whether a loaded value goes into an address, or into the condition of an exit.
func (z *Vectorizer) steersLoop(loop *analysis.Loop, load ir.Value) bool {
	f, follows := z.f, map[ir.Value]bool{load: true}
	leaves := func(e ir.Edge) bool { return !loop.Contains(e.Block) }
	for _, b := range loop.Blocks {
		for _, v := range f.Blocks[b].Insts {
			op := f.Op(v)
			steers := op.IsOneOf(ir.Load, ir.Store) || op == ir.CondBr && slices.ContainsFunc(f.Blocks[b].Succs, leaves)
			if steers && follows[f.Arg(v, 0)] {
				return true
			}
			if slices.ContainsFunc(f.Args(v), func(arg ir.Value) bool { return follows[arg] }) {
				follows[v] = true
			}
		}
	}
	return false
}

// movingStoreInto returns a store that is none of the fixed ones, and may change what a load reads, or None.
func (z *Vectorizer) movingStoreInto(loop *analysis.Loop, load ir.Value, fixed []ir.Value) ir.Value {
	read := analysis.Locate(z.f, load)
	read.Object = z.objects[load]
	for _, b := range loop.Blocks {
		for _, v := range z.f.Blocks[b].Insts {
			if z.f.Op(v) != ir.Store || slices.Contains(fixed, v) {
				continue
			}
			written := analysis.Locate(z.f, v)
			written.Object = z.objects[v]
			if !z.aliases.Distinct(&read, &written) {
				return v
			}
		}
	}
	return ir.None
}

func (z *Vectorizer) calleesOf(loop *analysis.Loop) (callees []*ir.Global) {
	for _, b := range loop.Blocks {
		for _, v := range z.f.Blocks[b].Insts {
			if z.f.Op(v) == ir.Call && !slices.Contains(callees, z.f.Callee(v)) {
				callees = append(callees, z.f.Callee(v))
			}
		}
	}
	return slices.DeleteFunc(callees, func(g *ir.Global) bool { return g == nil })
}

// priceObstructed gives an innermost loop that has no plan the price of its scalar code.
func (z *Vectorizer) priceObstructed(loop *analysis.Loop, report *LoopReport) {
	endsOddly := func(b ir.Block) bool { return !isBranch(z.f.Op(z.f.Terminator(b))) }
	hasOneWayRound := loop.Latch != ir.NoBlock && loop.Entering != ir.NoBlock
	if !loop.Innermost || !hasOneWayRound || slices.ContainsFunc(loop.Blocks, endsOddly) {
		return
	}
	trips := longTrips + 1 // which leaves an unrolled loop one iteration
	if z.opts.Trips > 0 && z.opts.Trips < longTrips {
		trips = z.opts.Trips
	}
	z.scev.Enter(z.f, &z.loops, loop)
	if count, isCounted := z.scev.Backedges(); isCounted {
		if backedges, isConstant := count.Uint(); isConstant {
			trips = int(min(backedges, longTrips)) + 1
		}
	}
	p := &plan{Builder: ir.Builder{Func: z.f}, Vectorizer: z, loop: loop}
	scalar := p.priceScalar(trips, false)
	if !scalar.valid {
		return
	}
	if trips < longTrips {
		report.Trips = trips
	}
	report.Candidates = []Candidate{{
		Shape: scalarShape, Chosen: true,
		CyclesPerElement: scalar.perElement(), Bottleneck: scalar.Bottleneck(z.model()),
	}}
}

// locate says in a report where a loop is. Its vector code, if any, has the blocks from firstBlock on.
func (z *Vectorizer) locate(loop *analysis.Loop, firstBlock ir.Block, report *LoopReport) {
	f := z.f
	report.FirstBlock, report.EndBlock, report.HasInnerLoops = firstBlock, ir.Block(len(f.Blocks)), !loop.Innermost
	report.Places = []ir.Pos{f.At(f.Terminator(loop.Latches[0])).Pos}
	for _, b := range loop.Blocks {
		if z.loops.Of(b) != loop {
			continue
		}
		for _, v := range f.Blocks[b].Insts {
			report.Places = append(report.Places, f.At(v).Pos)
		}
	}
}
