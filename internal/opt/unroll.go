package opt

import (
	"slices"

	"github.com/weft/weft/internal/cost/estimate"
	"github.com/weft/weft/internal/cost/region"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
	"github.com/weft/weft/internal/ir/scev"
)

// Bounds on the growth of the code: the micro-ops of an unrolled body and its copies, and of a loop that is unrolled
// fully. Within them, the price decides.
const (
	unrolledSize   = 48
	unrolledCopies = 4
	straightSize   = 160
)

// Unrolling gains a little of a loop's time, and so is worth its size only where that is much of the function's. Any
// other loop is unrolled only fully, and only if it has very few iterations or stays within unrolledSize.
const (
	majorShare = 1.0 / 3
	fewTrips   = 3
)

// countedLoop is a small loop of one block whose count is known when it starts.
type countedLoop struct {
	*analysis.Loop
	backedges scev.Count
}

// UnrollFully turns each small loop of at most some iterations, whose count is constant, into straight code.
// It reports whether there was one.
//
//	for i := range 2 {            x[0] = 0
//		x[i] = i           =>     x[1] = 1
//	}
func (o *Optimizer) UnrollFully(most uint64) bool {
	return o.eachCountedLoop(func(loop countedLoop) {
		backedges, constant := loop.backedges.Uint()
		if !constant || backedges >= most {
			return
		}
		// Straight code has no counting and no branch, and constants for its counters, so it is never slower.
		trips, size := int(backedges)+1, straightSize
		if trips > fewTrips && o.work.Share(loop.Loop) < majorShare {
			size = unrolledSize
		}
		iteration, ok := o.priceIfCopiesFit(loop, trips, size)
		if ok && o.sizeOfCopies(iteration, trips) <= float64(size) {
			o.peelAll(loop.Loop, int(backedges))
		}
	})
}

// UnrollLoops puts a loop of several iterations at once ahead of each small counted loop.
//
//	                              for ; i < (n-1)&^1; i += 2 {
//	do {                              body(i); body(i+1)
//		body(i)            =>     }
//	} while ++i < n               do { body(i) } while ++i < n
//
// The old loop stays, and runs at least the last iteration, so nothing after it changes.
func (o *Optimizer) UnrollLoops() {
	if o.target.Info().BranchesDiverge { // threads would take turns in the two loops
		return
	}
	o.eachCountedLoop(func(loop countedLoop) {
		if o.scev.MaxBackedges() < 2*unrolledCopies || o.work.Share(loop.Loop) < majorShare {
			return
		}
		if copies := o.bestCopies(loop); copies > 1 {
			o.unroll(loop, copies)
			o.At(o.Phis(loop.Header)[0]).Flags |= ir.FewTrips
		}
	})
}

// bestCopies returns how many iterations a loop should run at once: the most that fit, if that makes them faster.
func (o *Optimizer) bestCopies(loop countedLoop) int {
	iteration, ok := o.priceIfCopiesFit(loop, 2, unrolledSize)
	if !ok {
		return 1
	}
	copies := unrolledCopies
	for copies > 1 && o.sizeOfCopies(iteration, copies) > unrolledSize {
		copies /= 2
	}
	// The copies' counters come straight from the phi, but any other carried value passes through each copy.
	isChain := func(phi ir.Value) bool { return o.constantStep(phi, o.Incoming(phi, loop.Header)) == 0 }
	independent := !slices.ContainsFunc(o.Phis(loop.Header), isChain)
	model := o.target.Info().Model
	unrolled := region.Unrolled(model, iteration, copies, independent)
	// A long loop may only wait for its chain. A short one runs beside the code after it, as far as its size allows.
	for _, trips := range [...]int{region.AssumedTrips, 4 * copies} {
		before, after := region.Overlapped(model, iteration, trips), region.Overlapped(model, unrolled, trips)
		if after.Cycles < worthwhile*before.Cycles {
			return copies
		}
	}
	return 1
}

// priceIfCopiesFit returns the price of one iteration of a loop that makes no call in the end. It spares the work if
// some copies of it are far beyond a size.
func (o *Optimizer) priceIfCopiesFit(loop countedLoop, copies, size int) (estimate.Cost, bool) {
	const mostPerMicroOp = 2 // instructions of the IR, as an address and its load
	body := o.bulkIn(loop.Loop) - len(o.Phis(loop.Header))
	if (body-loopControl)*copies > mostPerMicroOp*size {
		return estimate.Cost{}, false
	}
	o.copyForPricing(loop.Loop)
	iteration, ok := o.priceOfIteration()
	return iteration, ok && iteration.Calls == 0
}

// loopControl is the instructions of the IR that count, compare and branch.
const loopControl = 3

// sizeOfCopies returns the micro-ops of some iterations that share the loop's counting and its branch.
func (o *Optimizer) sizeOfCopies(iteration estimate.Cost, copies int) float64 {
	return region.Unrolled(o.target.Info().Model, iteration, copies, false).MicroOps * float64(copies)
}

// eachCountedLoop offers each such loop to a transformation, and reports whether that changed any.
func (o *Optimizer) eachCountedLoop(transform func(countedLoop)) (changed bool) {
	if o.Sig.Attrs&(ir.OptSize|ir.OptNone) != 0 {
		return false
	}
	o.analyze()
	before, isWeighed := o.Edition(), false
	for i := range o.loops.All {
		loop := &o.loops.All[i]
		if len(loop.Blocks) != 1 || !o.isPlainLoop(loop) {
			continue
		}
		if o.bulkIn(loop) > maxPricedBulk || !o.canCopy(loop.Header) {
			continue
		}
		if !isWeighed { // before any loop changes
			o.work.Compute(o.Func, &o.cfg, &o.loops)
			isWeighed = true
		}
		o.enterLoop(loop)
		o.scev.Enter(o.Func, &o.loops, loop)
		if backedges, counted := o.scev.Backedges(); counted {
			transform(countedLoop{loop, backedges})
		}
	}
	changed = o.Edition() != before
	if changed {
		o.Sweep()
	}
	return changed
}

// canCopy reports whether a block only computes, loads and stores.
func (o *Optimizer) canCopy(b ir.Block) bool {
	return !slices.ContainsFunc(o.Blocks[b].Insts, func(v ir.Value) bool {
		return !o.At(v).IsPure() && !o.Op(v).IsOneOf(ir.Phi, ir.CondBr, ir.Load, ir.Store, ir.Prefetch)
	})
}

// copyIteration emits the body of a loop of one block, whose phis have some values, and gives them their next ones.
func (o *Optimizer) copyIteration(b *ir.Builder, header ir.Block, values []ir.Value) {
	insts := o.Blocks[header].Insts
	phis, body := insts[:len(values)], insts[len(values):len(insts)-1]
	o.cloner.Start(o.Func, o.Func, nil)
	for i, phi := range phis {
		o.cloner.Map(phi, values[i])
	}
	for _, v := range body {
		o.cloner.Emit(b, v)
	}
	for i, phi := range phis {
		values[i] = o.cloner.Value(o.Incoming(phi, header))
	}
}

// peelAll runs all iterations but the last ahead of the loop, which then does not repeat.
func (o *Optimizer) peelAll(loop *analysis.Loop, backedges int) {
	header, preheader := loop.Header, o.splitWayIn(loop)
	var values []ir.Value
	for _, phi := range o.Phis(header) {
		values = append(values, o.Incoming(phi, preheader))
	}
	for range backedges {
		o.copyIteration(o.folding(preheader), header, values)
	}
	wayOut := slices.IndexFunc(o.Blocks[header].Succs, func(e ir.Edge) bool { return e.Block != header })
	o.keepOnly(header, wayOut)
	for i, phi := range o.Phis(header) {
		o.SetArg(phi, 0, values[i])
	}
}

// constantStep returns what each iteration adds to a phi, or 0.
func (o *Optimizer) constantStep(phi, next ir.Value) int64 {
	in := o.At(next)
	if !in.Op.IsOneOf(ir.Add, ir.PtrAdd) || in.Type.IsVector() {
		return 0
	}
	if o.Arg(next, 0) != phi || o.Op(o.Arg(next, 1)) != ir.Const {
		return 0
	}
	n, _ := o.Sint(o.Arg(next, 1))
	if in.Op == ir.PtrAdd {
		n *= int64(in.Aux)
	}
	return n
}

// advance adds to an integer, or some bytes to a pointer.
func advance(b *ir.Builder, x, by ir.Value) ir.Value {
	if b.Type(x).IsPtr() {
		return b.PtrAdd(x, by, 1, 0)
	}
	return b.Apply(ir.Add, x, by)
}

// unrolledLoop is the new loop that runs several iterations at once. Each list has an entry for each old phi.
type unrolledLoop struct {
	guard      ir.Block // ahead of it, and skips it if there are too few iterations
	copies     int
	iterations ir.Value // of the old loop that it takes over, a multiple of copies
	phis       []ir.Value
	nexts      []ir.Value
	steps      []int64 // see constantStep
}

// unroll builds these blocks:
//
//	entering -> guard -> body -> rest -> header
//	              |     ^    |    ^
//	              |     +----+    |
//	              +---------------+
func (o *Optimizer) unroll(loop countedLoop, copies int) Version {
	header, way := loop.Header, o.wayIn(loop.Loop)
	rest := o.SplitEdge(loop.Entering, way)
	u := unrolledLoop{guard: o.SplitEdge(loop.Entering, way), copies: copies}
	body, hint := o.NewBlock(), o.Blocks[header].Hint
	o.Pos = o.At(o.Terminator(header)).Pos
	o.reopen(u.guard)
	b := o.folding(u.guard)
	u.iterations = b.ApplyInt(ir.And, loop.backedges.Expand(b), -int64(copies))
	b.Branch(b.CmpInt(ir.NE, u.iterations, 0), 0, body, rest)

	oldPhis := slices.Clone(o.Phis(header))
	for _, old := range oldPhis {
		u.phis = append(u.phis, o.NewPhi(body, o.Type(old), o.Incoming(old, rest)))
		u.steps = append(u.steps, o.constantStep(old, o.Incoming(old, header)))
	}
	u.nexts = slices.Clone(u.phis)
	b.Block = body
	for done := int64(1); done <= int64(copies); done++ {
		o.copyIteration(b, header, u.nexts)
		// Each copy's counter comes straight from the phi, so the copies do not wait for one another.
		for i, phi := range u.phis {
			if u.steps[i] != 0 {
				u.nexts[i] = advance(b, phi, o.Int(o.Type(phi).AsInt(), u.steps[i]*done))
			}
		}
	}
	b.Branch(o.goesOn(b, &u), 0, body, rest)
	if trips := &o.Blocks[header].Hint.Trips; *trips > 0 { // the loop is being priced
		o.Blocks[body].Hint.Trips = (*trips - 1) / uint32(copies)
		*trips -= o.Blocks[body].Hint.Trips * uint32(copies)
	}

	for i, old := range oldPhis {
		o.AppendArg(u.phis[i], u.nexts[i])
		resumed := o.NewPhi(rest, o.Type(old), o.Arg(u.phis[i], 0), u.nexts[i])
		o.SetArg(old, int(o.Blocks[rest].Succs[0].Index), resumed)
	}
	return Version{body, header, copies, o.Terminator(u.guard), header, hint}
}

// goesOn emits the test of the unrolled loop. It uses a counter that is too wide to come round, or else adds one.
func (o *Optimizer) goesOn(b *ir.Builder, u *unrolledLoop) ir.Value {
	const maxStep = 1 << 12 // with which 64 bits last for 2^52 iterations
	for i, phi := range u.phis {
		t, step := o.Type(phi).AsInt(), u.steps[i]
		if t == ir.I64 && step != 0 && abs(step) < maxStep {
			guard := o.folding(u.guard)
			distance := guard.ApplyInt(ir.Mul, guard.Cast(ir.ZExt, t, u.iterations), step)
			return b.Cmp(ir.NE, u.nexts[i], advance(guard, o.Arg(phi, 0), distance))
		}
	}
	left := o.NewPhi(b.Block, o.Type(u.iterations), u.iterations)
	next := b.ApplyInt(ir.Add, left, -int64(u.copies))
	o.AppendArg(left, next)
	return b.CmpInt(ir.NE, next, 0)
}
