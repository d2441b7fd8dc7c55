package vectorize

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
	"github.com/weft/weft/internal/ir/peephole"
	"github.com/weft/weft/internal/ir/scev"
)

// Limits that keep the time for one loop bounded.
const (
	maxBody     = 600
	maxAccesses = 96
	maxCarried  = 32
	maxChecks   = 24
)

// plan is all that is known about a loop. Its builder makes values of the loop's function that stand in no block.
// The loop as it was written is called the source.
type plan struct {
	ir.Builder
	*Vectorizer
	loop  *analysis.Loop
	hint  ir.LoopHint
	index ir.Type // the integer that counts iterations

	// The code; see body.go.
	first     ir.Value   // the plan's first value
	nodes     []*node    // by value, from first on; nil for one that is not in the body
	body      []ir.Value // one iteration
	setup     []ir.Value // invariants, to be computed ahead of the loop
	settingUp bool       // what is being made is safe to compute there, even if its operation can trap

	// The exits; see exit.go.
	total     ir.Value          // how many iterations the stages may run
	mostTrips int               // a bound on that
	finishes  bool              // the total is all of them, and the stages know every value that is used afterwards
	counted   map[ir.Block]bool // the blocks whose exit is not taken before the total
	exits     []ir.Value        // the other exits, which depend on data
	bounds    []boundsCheck     // among those
	rounds    []*checkedSum     // whose room bounds how long the stages run at a time; see overflow.go

	derived    []derived
	carried    []*carried
	selections []*selection
	cells      []cell
	inners     []*innerLoop

	// What runs lane by lane; see serial.go.
	heldBack    *obstacle // the first reason for that, or nil
	serial      []ir.Value
	needsVector map[ir.Value]bool

	// The memory; see access.go.
	accesses   []*access // in the order of the source
	streams    []*stream
	isSearch   bool      // some load reads ahead of an exit on data
	looksAhead bool      // some table is looked up ahead of such an exit, where a gather could fault
	confined   []*access // those among them that must stay in one unit of memory protection

	checks    []ir.Value  // conditions for running the stages
	distances []*distance // further ones, which depend on the lanes
	maxLanes  int         // that the dependences allow
	reuse     int         // the fewest iterations from a store to a load of it, or 0
	canRepeat bool        // running an iteration twice does no harm
	notes     []string
}

// derived is a phi of the header whose value follows from the number of the iteration.
type derived struct{ source, value ir.Value }

// obstacle is why a loop stays scalar.
type obstacle struct {
	at       ir.Pos
	reason   Reason
	remedy   Remedy
	accesses []Access // the two that meet, if that is it
}

// stop ends the planning, by a panic that plan recovers. The value at, which may be None, is what stands in the way.
func (p *plan) stop(at ir.Value, reason Reason) { p.stopWithRemedy(at, reason, NoRemedy) }

func (p *plan) stopWithRemedy(at ir.Value, reason Reason, remedy Remedy) {
	panic(&obstacle{at: p.At(at).Pos, reason: reason, remedy: remedy})
}

// plan returns the plan for a loop, or else the obstacle.
func (z *Vectorizer) plan(loop *analysis.Loop, guesses []scev.Guess) (p *plan, stop *obstacle) {
	loop.FindEntering(z.f) // an earlier loop's vector code may have come between
	if z.opts.Verify {
		loop.Check(z.f)
	}
	stop = z.screen(loop)
	if stop != nil {
		return nil, stop
	}
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *obstacle:
			p, stop = nil, r
		default:
			panic(r)
		}
	}()
	p = &plan{
		Builder: ir.Builder{Func: z.f}, Vectorizer: z, loop: loop, hint: z.f.Blocks[loop.Latch].Hint,
		index: ir.Int(z.target.Info().PointerBits), first: ir.Value(len(z.f.Insts)),
		mostTrips: math.MaxInt32, maxLanes: math.MaxInt32,
	}
	p.Place = p.place
	z.numbering.Reset()
	z.scev.Enter(z.f, &z.loops, loop)
	z.scev.Assume = true

	p.guess(guesses)
	p.countExits()
	p.screenMinor()
	p.flatten()
	p.relaxOverflowTests()
	p.findCells()
	p.classifyCarried()
	p.findBitmapStores()
	p.findSerialAccesses()
	p.classifyAccesses()
	p.schedule()
	p.screenSerialPart()
	p.readBitmaps()
	p.rewrite(func(v ir.Value) ir.Value { return peephole.Idiom(&p.Builder, v) })
	p.narrow()
	p.gatherSerialPart()
	p.guardSpeculation()
	p.checkDependences()
	p.checkAssumptions() // last, since any step may have the analysis assume something
	return p, nil
}

// require makes the stages run only if a condition holds.
func (p *plan) require(cond ir.Value) {
	if !p.IsOnes(cond) && !slices.Contains(p.checks, cond) {
		p.checks = append(p.checks, cond)
	}
}

// requireBelow makes the stages run only if a count is below 2^bits.
func (p *plan) requireBelow(count ir.Value, bits int) {
	if analysis.KnownBits(p.Func, count).ActiveBits() > bits {
		p.require(p.CmpInt(ir.EQ, p.ApplyInt(ir.LShr, count, int64(bits)), 0))
	}
}

// note adds a line to the report.
func (p *plan) note(text string) {
	if !slices.Contains(p.notes, text) {
		p.notes = append(p.notes, text)
	}
}
