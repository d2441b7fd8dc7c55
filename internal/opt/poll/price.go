package poll

import (
	"slices"

	"github.com/weft/weft/internal/cost/weight"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
	"github.com/weft/weft/internal/ir/scev"
)

// The weights that package weight leaves out. With them a budget lasts under a millisecond even if the caches never
// help.
const (
	missWork      = 16   // more for an access whose address was loaded
	chainWork     = 80   // and for a load that must wait for an earlier iteration's, as in a linked list
	leastWork     = 20   // of an iteration, which may miss the caches once whatever its addresses
	libraryWork   = 1000 // of a call that leaves the module
	transferWork  = 8000 // of a copy or a fill of unknown length, which is such a call
	bytesPerWork  = 8    // that stream from memory
	bitsPerVector = 256  // that one instruction works on
)

// Loops that need no poll of their own.
const (
	remainderTrips = 16   // what is charged for a loop that takes the iterations left by another
	mostShortWork  = 2048 // of all iterations of a loop with a constant count
)

// site is the start of a cycle, which must poll.
type site struct {
	block   ir.Block
	work    int64    // of the longest way round
	counter *counter // if the loop is to run in strips
}

// prices is where a function polls, and for how much.
type prices struct {
	sites    []site
	straight int64 // the work of the longest way through the function that repeats nothing
}

// pricer finds the longest ways through a function.
type pricer struct {
	*ir.Func
	prices
	cfg       *analysis.CFG
	loops     *analysis.Loops
	isLoaded  []bool  // by value: it comes from memory
	isChained []bool  // by value: it comes from what an earlier iteration has loaded
	before    []int64 // by block: the most work from the entry to its start
	after     []int64 // and to its end
}

func priceFunction(f *ir.Func, cfg *analysis.CFG, loops *analysis.Loops) prices {
	p := pricer{Func: f, cfg: cfg, loops: loops}
	p.findSources()
	p.before, p.after = make([]int64, len(f.Blocks)), make([]int64, len(f.Blocks))
	needsPoll := make([]bool, len(loops.All))
	for _, b := range cfg.Order {
		p.after[b] = p.before[b] + p.workOfBlock(b)
		if loops.IsHeader(b) {
			repeats, isShort := p.shortRepeats(loops.Of(b))
			p.after[b] += repeats
			needsPoll[loops.Of(b).Index] = !isShort
		}
		p.straight = max(p.straight, p.after[b])
		p.leave(b)
	}
	for i := range loops.All {
		if needsPoll[i] {
			p.addLoop(&loops.All[i])
		}
	}
	return p.prices
}

// leave passes the work up to a block's end on to its successors. A cycle with several ways in is no loop, but like
// any it has an edge that goes back in the order of the blocks.
func (p *pricer) leave(b ir.Block) {
	for _, e := range p.Blocks[b].Succs {
		switch {
		case p.cfg.Number(e.Block) > p.cfg.Number(b):
			p.before[e.Block] = max(p.before[e.Block], p.after[b])
		case !p.cfg.Dominates(e.Block, b):
			p.addIrregularCycle(e.Block, max(p.after[b], leastWork))
		}
	}
}

func (p *pricer) addIrregularCycle(start ir.Block, most int64) {
	i := slices.IndexFunc(p.sites, func(s site) bool { return s.block == start })
	if i < 0 {
		i, p.sites = len(p.sites), append(p.sites, site{block: start})
	}
	p.sites[i].work = max(p.sites[i].work, most)
}

func (p *pricer) addLoop(loop *analysis.Loop) {
	s := site{block: loop.Header, work: leastWork}
	for _, latch := range loop.Latches {
		// Every way to a latch passes the header, so the difference is the longest way between them.
		s.work = max(s.work, p.after[latch]-p.before[loop.Header])
	}
	if s.work < Budget && deservesStrips(p.Func, loop) {
		s.counter = findCounter(p.Func, loop, s.work)
	}
	p.sites = append(p.sites, s)
}

// shortRepeats returns the work of a loop's iterations after the first, if they are few.
func (p *pricer) shortRepeats(loop *analysis.Loop) (total int64, isShort bool) {
	if !loop.Innermost || loop.Latch == ir.NoBlock || loop.Entering == ir.NoBlock {
		return 0, false
	}
	if slices.ContainsFunc(p.Phis(loop.Header), func(phi ir.Value) bool { return p.At(phi).Has(ir.FewTrips) }) {
		return remainderTrips * p.workOfLoop(loop), true
	}
	if !p.comparesWithConstant(loop.Latch) { // which spares most loops the analysis
		return 0, false
	}
	var recurrences scev.Analysis
	recurrences.Enter(p.Func, p.loops, loop)
	backedges, each := recurrences.MaxBackedges(), p.workOfLoop(loop)
	if backedges > mostShortWork || int64(backedges)*each > mostShortWork {
		return 0, false
	}
	return int64(backedges) * each, true
}

func (p *pricer) comparesWithConstant(b ir.Block) bool {
	branch := p.Terminator(b)
	isConstant := func(v ir.Value) bool { return p.Op(v) == ir.Const }
	return p.Op(branch) == ir.CondBr && slices.ContainsFunc(p.Args(p.Arg(branch, 0)), isConstant)
}

func (p *pricer) workOfLoop(loop *analysis.Loop) (total int64) {
	for _, b := range loop.Blocks {
		total += p.workOfBlock(b)
	}
	return total
}

func (p *pricer) workOfBlock(b ir.Block) (total int64) {
	for _, v := range p.Blocks[b].Insts {
		total += p.workOf(v)
	}
	return total
}

// findSources marks the values that come from memory, and then those that do so in an earlier iteration.
// What a condition only chooses between is not taken to come from it.
func (p *pricer) findSources() {
	p.isLoaded, p.isChained = make([]bool, len(p.Insts)), make([]bool, len(p.Insts))
	spread := func(marks []bool, starts func(v ir.Value) bool) {
		for _, b := range p.cfg.Order {
			for _, v := range p.Blocks[b].Insts {
				isMarked := starts(v) || slices.ContainsFunc(p.Args(v), func(arg ir.Value) bool { return marks[arg] })
				marks[v] = isMarked && p.Type(v) != ir.I1
			}
		}
	}
	spread(p.isLoaded, func(v ir.Value) bool { return p.Op(v).IsAccess() })
	spread(p.isChained, func(v ir.Value) bool {
		b := p.At(v).Block
		if p.Op(v) != ir.Phi || !p.loops.IsHeader(b) {
			return false
		}
		// A counter that only starts from memory is no chain.
		return slices.ContainsFunc(p.loops.Of(b).Latches, func(latch ir.Block) bool {
			next := p.Incoming(v, latch)
			return p.isLoaded[next] && !p.stepsByConstant(next)
		})
	})
}

func (p *pricer) stepsByConstant(v ir.Value) bool {
	return p.Op(v).IsOneOf(ir.Add, ir.PtrAdd) && p.Op(p.Arg(v, 0)) == ir.Phi && p.Op(p.Arg(v, 1)) == ir.Const
}

func (p *pricer) workOf(v ir.Value) int64 {
	plain := weight.Of(p.Func, v)
	switch op, t := p.Op(v), p.Type(v); {
	case op == ir.Call || op == ir.Invoke:
		return p.workOfCall(v)
	case op.IsOneOf(ir.MemCopy, ir.MemMove, ir.MemSet) && p.Op(p.Arg(v, 2)) != ir.Const:
		return transferWork
	case op == ir.Gather || op == ir.Scatter:
		return missWork * int64(p.DataType(v).Lanes())
	case op.IsLoadOrStore() && p.DataType(v).IsVector():
		return plain + int64(p.DataType(v).Bytes()/bytesPerWork)
	case op == ir.Load && p.isChained[p.Arg(v, 0)]:
		return plain + chainWork
	case op.IsAccess() && p.isLoaded[p.Arg(v, 0)]:
		return plain + missWork
	case op.IsDivision() || op == ir.Math: // these may go lane by lane, or word by word
		return plain * int64(t.Lanes()*(1+t.ElemBits()/128))
	case t.IsVector():
		return plain * int64(1+(t.Bits()-1)/bitsPerVector)
	}
	return plain
}

func (p *pricer) workOfCall(call ir.Value) int64 {
	switch g := p.Callee(call); {
	case g == nil || g.IsDefined():
		return CallWork
	case g.IsIntrinsic():
		return missWork // as a gather of the target's might
	}
	return libraryWork
}
