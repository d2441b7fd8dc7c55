package analysis

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// Frequencies estimates how often blocks run and edges are taken, from branch weights where the input has them
// and else from the shape of the code.
type Frequencies struct {
	blocks  []blockFrequency // indexed by Block
	chances []float32
	factors []float32 // indexed by Loop.Index: runs of the header for each run of the one around it
}

type blockFrequency struct {
	runs  float32 // until the last step, for each run of its loop's header
	first int32   // in chances
	cold  bool
}

// The weights of edges, where an ordinary one weighs 1.
const (
	coldWeight     = 1.0 / 2048
	exitWeight     = 1.0 / 31
	unlikelyWeight = 0.6
)

// Bounds that keep deep nests and long chains finite and above zero.
const (
	maxTrips = 4096
	maxRuns  = 1e12
	minRuns  = 1e-9
	maxClimb = 16
)

// Compute analyzes f. Flow that runs against the order in an irreducible cycle is not counted.
func (fr *Frequencies) Compute(f *ir.Func, cfg *CFG, loops *Loops) {
	fr.blocks, fr.chances = ir.Resize(fr.blocks, len(f.Blocks)), fr.chances[:0]
	fr.factors = ir.Resize(fr.factors, len(loops.All))
	for _, b := range slices.Backward(cfg.Order) {
		fr.blocks[b].cold = fr.leadsToCold(f, b)
	}
	for b := range ir.Block(len(f.Blocks)) {
		fr.weigh(f, loops, b)
	}
	for _, b := range cfg.Order {
		fr.flowInto(f, cfg, loops, b)
	}
	for i := range loops.All {
		if parent := loops.All[i].Parent; parent != nil {
			fr.factors[i] = min(maxRuns, fr.factors[i]*fr.factors[parent.Index])
		}
	}
	for _, b := range cfg.Order {
		runs := &fr.blocks[b].runs
		if l := loops.Of(b); l != nil {
			*runs *= fr.factors[l.Index]
		}
		*runs = max(minRuns, *runs)
	}
}

// Of returns how often b runs in one call of the function: 1 for the entry, and 0 if it is unreachable.
func (fr *Frequencies) Of(b ir.Block) float32 { return fr.blocks[b].runs }

// Chance returns the probability that b goes on to its successor i.
func (fr *Frequencies) Chance(b ir.Block, i int) float32 {
	return fr.chances[int(fr.blocks[b].first)+i]
}

// Edge returns how often b goes on to its successor i in one call. The conversion keeps a caller's sum from
// being fused, which would make the output depend on the host.
func (fr *Frequencies) Edge(b ir.Block, i int) float32 { return float32(fr.Of(b) * fr.Chance(b, i)) }

// leadsToCold reports whether b handles an exception, or is sure to lead to a cold call or to no return.
func (fr *Frequencies) leadsToCold(f *ir.Func, b ir.Block) bool {
	for _, v := range f.Blocks[b].Insts {
		switch f.Op(v) {
		case ir.Unreachable, ir.LandingPad, ir.Resume, ir.Trap:
			return true
		case ir.Call, ir.Invoke:
			if f.Signature(v).Attrs&(ir.Cold|ir.NoReturn) != 0 {
				return true
			}
		}
	}
	succs := f.Blocks[b].Succs
	return len(succs) > 0 && !slices.ContainsFunc(succs, func(e ir.Edge) bool { return !fr.blocks[e.Block].cold })
}

// weigh appends the chances of b's edges.
func (fr *Frequencies) weigh(f *ir.Func, loops *Loops, b ir.Block) {
	first, succs := len(fr.chances), f.Blocks[b].Succs
	fr.blocks[b].first = int32(first)
	branch := f.Terminator(b)
	if in := f.At(branch); in.Op == ir.CondBr && in.Chance() != 0 {
		chance := float32(min(in.Chance(), ir.Certain-1)) / float32(ir.Certain)
		fr.chances = append(fr.chances, chance, 1-chance)
		return
	}
	var total float32
	for _, e := range succs {
		weight := float32(1)
		if fr.blocks[e.Block].cold {
			weight = coldWeight
		} else if l := loops.Of(b); l != nil && !l.Contains(e.Block) {
			weight = exitWeight
		}
		fr.chances, total = append(fr.chances, weight), total+weight
	}
	weights := fr.chances[first:]
	if f.Op(branch) == ir.CondBr && weights[0] == weights[1] {
		weights[0], weights[1] = guess(f, f.Resolve(f.Arg(branch, 0)))
		total = weights[0] + weights[1]
	}
	for i := range weights {
		weights[i] /= total
	}
}

// guess weighs the outcomes of a condition: values are seldom equal, null, negative, NaN or too large.
func guess(f *ir.Func, cond ir.Value) (holds, fails float32) {
	in := f.At(cond)
	if in.Op.IsOverflowTest() {
		return unlikelyWeight, 1
	}
	if in.Op != ir.ICmp && in.Op != ir.FCmp {
		return 1, 1
	}
	switch y := f.Resolve(f.Arg(cond, 1)); {
	case seldomHolds(f, in.Pred(), y):
		return unlikelyWeight, 1
	case seldomHolds(f, in.Pred().Not(), y):
		return 1, unlikelyWeight
	}
	return 1, 1
}

// seldomHolds reports whether a comparison with y looks like a test for an error or a special case.
func seldomHolds(f *ir.Func, p ir.Pred, y ir.Value) bool {
	isSentinel := f.IsZero(y) || f.IsOnes(y)
	switch p {
	case ir.FUNO, ir.FOEQ:
		return true
	case ir.EQ:
		return isSentinel || f.Type(y).IsPtr()
	case ir.SLT, ir.SLE:
		return isSentinel || f.IsUint(y, 1)
	}
	return false
}

// flowInto sums what reaches b, and then settles the loops that end with b.
func (fr *Frequencies) flowInto(f *ir.Func, cfg *CFG, loops *Loops, b ir.Block) {
	l, number := loops.Of(b), cfg.Number(b)
	// sum adds up the forward or the backward edges into a block, for each run of the header of a loop.
	sum := func(to ir.Block, level *Loop, backward bool) (flow float32) {
		for _, e := range f.Blocks[to].Preds {
			if from := cfg.Number(e.Block); from < 0 || (from >= cfg.Number(to)) != backward {
				continue
			}
			runs, inner := fr.Edge(e.Block, int(e.Index)), loops.Of(e.Block)
			for n := 0; n < maxClimb && inner != level && inner != nil; n++ {
				runs, inner = float32(runs*fr.factors[inner.Index]), inner.Parent
			}
			flow += runs
		}
		return min(flow, 1)
	}
	switch {
	case b == ir.Entry:
		fr.blocks[b].runs = 1
	case l != nil && l.Header == b:
		fr.blocks[b].runs, fr.factors[l.Index] = 1, sum(b, l.Parent, false)
	default:
		fr.blocks[b].runs = sum(b, l, false)
	}
	// A header that is reached again with the chance p runs 1/(1-p) times.
	for ; l != nil && l.first+len(l.Blocks) == number+1; l = l.Parent {
		fr.factors[l.Index] /= max(1-sum(l.Header, l, true), 1.0/maxTrips)
	}
}
