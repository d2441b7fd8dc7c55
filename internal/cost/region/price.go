package region

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/codegen/lower"
	"github.com/weft/weft/internal/codegen/veclib"
	"github.com/weft/weft/internal/cost/estimate"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
	"github.com/weft/weft/internal/mach"
)

// AssumedTrips stands for the count of a loop of which nothing is known: long enough for its body to outweigh the code
// around it, and short enough for that code to count.
const AssumedTrips = 100

// Price is what a region takes, or one iteration of a loop in it.
type Price struct {
	// Own is the code that is in none of the Loops.
	Own   estimate.Cost
	Loops []Price
	// Trips is how many iterations a loop runs each time that the code around it does: the Hint.Trips of its latch.
	Trips int
}

// AssumeWorkingSet has loops priced as if they touched some bytes before any again. 0 means the first cache.
func (p *Pricer) AssumeWorkingSet(bytes int64) { p.estimator.WorkingSet = bytes }

// Price compiles the scratch function, which that uses up. It reports false if the target refuses it.
// The Loops of the result are shared, and must not be changed.
func (p *Pricer) Price(target mach.Target, library *veclib.Library) (Price, bool) {
	return p.PriceAfter(Passes{}, target, library)
}

// Passes is what is done to the scratch function before it is compiled.
type Passes struct {
	// Kind tells apart the ways in which a Pricer's users do that. For one kind, Run does the same to the same code.
	Kind uint8
	Run  func(*ir.Func) // nil, with Kind 0, for nothing
}

// PriceAfter is Price for what some passes make of the scratch function. It spares them too if the price is known.
func (p *Pricer) PriceAfter(passes Passes, target mach.Target, library *veclib.Library) (Price, bool) {
	o, known := p.memo.lookUp(p.Func, setting{
		passes: passes.Kind, target: target, library: library,
		workingSet: p.estimator.WorkingSet, stackAlign: p.StackAlign, options: p.Options,
	})
	if !known {
		if passes.Run != nil {
			passes.Run(p.Func)
		}
		o.price, o.ok = p.compile(target, library)
		p.memo.record(o)
	}
	return o.price, o.ok
}

func (p *Pricer) compile(target mach.Target, library *veclib.Library) (Price, bool) {
	p.cfg.Compute(p.Func)
	p.loops.Compute(p.Func, &p.cfg)
	trips := make([]int, len(p.loops.All))
	for i := range trips {
		trips[i] = int(p.Blocks[p.loops.All[i].Latches[0]].Hint.Trips) // before lowering adds blocks
	}
	code, refusal := p.estimator.Compile(p.Func, target, lower.Options{Optimize: true, Library: library})
	if refusal != nil {
		return Price{}, false
	}
	var inside func(parent *analysis.Loop) []Price
	inside = func(parent *analysis.Loop) (loops []Price) {
		for i := range p.loops.All {
			if loop := &p.loops.All[i]; loop.Parent == parent {
				loops = append(loops, Price{p.estimator.Loop(code, loop.Header), inside(loop), trips[i]})
			}
		}
		return loops
	}
	return Price{Own: p.estimator.Loop(code, ir.NoBlock), Loops: inside(nil), Trips: 1}, true
}

// Total returns the cost with all iterations of the loops. Its bound is that of the loop that takes longest.
func (p Price) Total(m *mach.Model) estimate.Cost {
	type share struct {
		iteration estimate.Cost
		trips     float64
	}
	var shares []share
	for _, loop := range p.Loops {
		iteration := loop.Total(m)
		if len(loop.Loops) == 0 {
			iteration = Overlapped(m, iteration, loop.Trips)
		}
		shares = append(shares, share{iteration, float64(loop.Trips)})
	}
	slices.SortFunc(shares, func(a, b share) int {
		return cmp.Compare(a.iteration.Cycles*a.trips, b.iteration.Cycles*b.trips)
	})
	total := p.Own
	for _, s := range shares {
		total = total.Including(s.iteration, s.trips)
	}
	return total
}

// Overlapped returns what one iteration takes in a loop of some trips, given what it takes in an endless one.
//
// A processor runs the code after a short loop while that waits for its own results. So where several runs of the whole
// loop fit in the processor's window, as those of a short inner loop do, they share the latency that each hands on.
func Overlapped(m *mach.Model, iteration estimate.Cost, trips int) estimate.Cost {
	atOnce := float64(m.Window) / max(1, iteration.MicroOps*float64(trips))
	if atOnce <= 1 || iteration.Bound != estimate.ByLatency {
		return iteration
	}
	iteration.Carried /= atOnce
	return iteration.Settled(m)
}

// Unrolled returns what one iteration of a loop would take if some ran in each turn of it, which share its counting
// and its branch. If they are independent, they do not wait for one another either. It is a short cut that spares
// compiling the larger body, and a test of the vectorizer holds it to that.
func Unrolled(m *mach.Model, iteration estimate.Cost, copies int, independent bool) estimate.Cost {
	if independent {
		iteration.Carried /= float64(copies)
	}
	return iteration.Shared(m, copies)
}
