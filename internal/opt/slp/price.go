package slp

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/cost/estimate"
	"github.com/weft/weft/internal/cost/region"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// part is the code that is priced with and without an edit. That is all of a small innermost loop, whose carried
// latency then counts, or else the instructions that the graph stands for.
type part struct {
	*Vectorizer
	loop     *analysis.Loop // if all of it is priced
	blocks   []ir.Block
	members  map[ir.Value]bool // the old instructions; the edit's are members too
	firstNew ir.Value          // the edit's first
	escaping []ir.Value        // the members that something else uses
}

// price is what one run of a part takes.
type price struct {
	estimate.Cost
	valid bool
	// weight is what decides. Code shares the processor with what is around it, so beside its own cycles its
	// micro-ops count, and outside a loop a share of its latency.
	weight float64
}

const (
	maxPricedLoop = 600  // instructions
	beatsScalar   = 0.95 // the share of the scalar price that vectors must be below
	farAbove      = 1.25 // times that price
	overlapping   = 8    // about how many short chains of dependent instructions a processor works on at once
	issueInLoop   = 0.25 // the share of a loop's micro-ops that counts
)

func (p price) beats(scalar price) bool { return scalar.valid && p.weight < beatsScalar*scalar.weight }

func (p price) isFarAbove(scalar price) bool { return p.weight > farAbove*scalar.weight }

// onSlowestCPU returns the price of a graph's vectors where the model stands for a family of CPUs. Lanes of state
// that were independent become one chain, which the scalars do not have on any of them.
func (p price) onSlowestCPU(g *graph) price {
	carriesIntegers := func(n *node) bool { return g.isCarried(n) && n.t.IsInt() }
	if p.IsLoop && slices.ContainsFunc(g.nodes, carriesIntegers) {
		p.weight += max(0, g.target.Info().VectorChainFactor*p.Carried-p.Cycles)
	}
	return p
}

// isCarried reports whether a node is a phi at the head of the graph's loop.
func (g *graph) isCarried(n *node) bool { return n.kind == merged && n.at.block == g.loop.Header }

// extracted returns how many scalars that a graph computes are needed outside its part.
func (r *part) extracted(g *graph) (n int) {
	for _, v := range r.escaping {
		if g.owners[v].from != nil {
			n++
		}
	}
	return n
}

// partOf returns the part of a graph, which is not yet emitted.
func (z *Vectorizer) partOf(g *graph) *part {
	r := &part{Vectorizer: z, members: map[ir.Value]bool{}, firstNew: ir.Value(len(z.Insts))}
	var members []ir.Value
	if g.isPricedAsLoop() {
		r.loop, r.blocks = g.loop, g.loop.Blocks
		for _, b := range r.blocks {
			members = append(members, z.Blocks[b].Insts...)
		}
	} else {
		members, r.blocks = g.scalars(), g.blocks()
	}
	inside := map[ir.Value]int32{}
	for _, v := range members {
		if r.members[v] {
			continue
		}
		r.members[v] = true
		for _, arg := range z.ResolveArgs(v) {
			inside[arg]++
		}
	}
	for _, v := range members {
		if z.useCount(v) > inside[v] {
			r.escaping = append(r.escaping, v)
		}
	}
	z.fuel -= len(members)
	return r
}

// isPricedAsLoop reports whether the graph is in a small innermost loop, and runs in or depends on every iteration.
func (g *graph) isPricedAsLoop() bool {
	if g.loop == nil || g.target.Info().ThreadsAreLanes || !g.canPriceWhole(g.loop) {
		return false
	}
	return len(g.loop.Blocks) == 1 || slices.ContainsFunc(g.nodes, g.isCarried)
}

func (z *Vectorizer) canPriceWhole(loop *analysis.Loop) bool {
	if !loop.Innermost || loop.Entering == ir.NoBlock || loop.Latch == ir.NoBlock {
		return false
	}
	size := 0
	for _, b := range loop.Blocks {
		size += len(z.Blocks[b].Insts)
		if size > maxPricedLoop || !z.Op(z.Terminator(b)).IsOneOf(ir.Br, ir.CondBr) || z.Blocks[b].Label != 0 {
			return false
		}
	}
	return true
}

// scalars returns all the instructions that a graph may make needless.
func (g *graph) scalars() []ir.Value {
	scalars := g.covered()
	for _, n := range g.nodes {
		scalars = append(scalars, valuesOf(n.loads)...)
		for i, p := range n.picks {
			// An insertion may absorb a load, and a shuffle does without an extract.
			v := n.lanes[i]
			isAbsorbed := p.from == nil && g.Op(v) == ir.Load || p.from != nil && p.from.kind == given
			if isAbsorbed && g.At(v).Block == n.at.block && g.isInScope(v) {
				scalars = append(scalars, v)
			}
		}
	}
	for _, r := range g.roots {
		if r.kind == Stores {
			scalars = append(scalars, r.lanes...)
		}
		if r.result != ir.None {
			scalars = append(append(scalars, r.result), r.links...)
		}
	}
	return scalars
}

// blocks returns those of the graph's own loop in which it has code, in order.
func (g *graph) blocks() []ir.Block {
	blocks := []ir.Block{g.roots[0].at.block}
	for _, n := range g.nodes {
		if b := n.at.block; n.kind != given && g.loops.Of(b) == g.loop && !slices.Contains(blocks, b) {
			blocks = append(blocks, b)
		}
	}
	slices.SortFunc(blocks, func(a, b ir.Block) int { return cmp.Compare(g.cfg.Number(a), g.cfg.Number(b)) })
	return blocks
}

// price compiles a copy of the part as it is now.
func (r *part) price() price {
	r.pricer.Start(r.Func)
	if r.loop != nil {
		r.copyLoop()
	} else {
		r.copyMembers()
	}
	r.pricer.Finish()
	r.pricer.Sweep()
	whole, ok := r.pricer.Price(r.target, r.opts.Library)
	width := float64(r.target.Info().Model.IssueWidth)
	switch c := whole.Own; {
	case !ok:
		return price{}
	case r.loop == nil:
		return price{c, true, c.Cycles + c.MicroOps/width + c.Latency/overlapping}
	}
	c := whole.Loops[0].Own
	return price{c, true, c.Cycles + issueInLoop*c.MicroOps/width}
}

func (r *part) copyLoop() {
	p := &r.pricer
	p.CopyLoop(r.loop, region.AssumedTrips)
	for _, v := range r.escaping {
		clone := p.Resolve(p.Value(v))
		if p.Op(clone) == ir.ExtractLane { // see sinkExtracts
			clone = p.Resolve(p.Arg(clone, 0))
		}
		if b := p.At(clone).Block; b != ir.NoBlock {
			r.keepIn(b, clone)
		}
	}
}

// keepIn has the copy need a value in a register at the end of a block.
func (r *part) keepIn(b ir.Block, clone ir.Value) {
	builder := ir.Builder{Func: r.pricer.Func, Block: b}
	builder.Make(ir.Barrier, ir.Void, clone)
}

// copyMembers puts all members in one block. A phi is an input there, whose operands are needed at the end.
func (r *part) copyMembers() {
	var members []ir.Value
	needed := slices.Clone(r.escaping)
	for _, b := range r.blocks {
		for _, v := range r.Blocks[b].Insts {
			switch op := r.Op(v); {
			case v < r.firstNew && !r.members[v], op == ir.Copy, op == ir.Nop:
			case op == ir.Phi:
				needed = append(needed, r.Args(v)...)
			default:
				members = append(members, v)
			}
		}
	}
	r.pricer.CopyValues(members)
	for _, v := range needed {
		if clone := r.pricer.Value(v); !r.pricer.Op(clone).IsConst() {
			r.keepIn(ir.Entry, clone)
		}
	}
}
