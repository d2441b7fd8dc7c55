package gpu

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// Spread says how the value of an instruction differs between lanes.
type Spread uint8

// The spreads.
const (
	AsOperands Spread = iota // it is uniform if they are
	Uniform
	Varying
)

// flow finds the values that are uniform, and the order in which a wave runs the blocks.
//
// A wave takes the blocks in reverse postorder. At a divergent branch it goes on to the earlier successor, and the
// lanes that chose the other wait. Each block has the set of later blocks at which lanes may be waiting, and no edge
// of the wave passes one of those. A uniform branch thus stays a branch. This is the partial linearization of Moll
// and Hack. Where lanes wait they come from different blocks or iterations, so the phis there vary.
type flow struct {
	*ir.Func
	cfg     analysis.CFG
	loops   analysis.Loops
	order   []ir.Block
	nodes   []node // by block
	varying []bool // by value
	leaks   []bool // by loop: some lanes leave it while others go on
	changed bool
}

type node struct {
	number   int
	waiting  []int      // the numbers of the blocks at which lanes may wait meanwhile, rising
	carried  []int      // of a header: those of earlier iterations
	onward   []ir.Block // where the wave goes, for each successor
	diverges bool
	masked   bool // the lanes that run change here
	joins    bool // it is masked, and its lanes may have waited
}

func analyzeFlow(f *ir.Func, spread func(ir.Value) Spread) *flow {
	w := &flow{Func: f}
	exit := unifyExits(f)
	shapeLoops(f, &w.cfg, &w.loops)
	w.order = slices.Clone(w.cfg.Order)
	if at := slices.Index(w.order, exit); at >= 0 {
		w.order = append(slices.Delete(w.order, at, at+1), exit)
	}
	w.nodes, w.leaks = make([]node, len(f.Blocks)), make([]bool, len(w.loops.All))
	for i, b := range w.order {
		if w.nodes[b].number = i; len(f.Blocks[b].Preds) == 1 {
			for _, phi := range f.Phis(b) {
				f.Replace(phi, f.Arg(phi, 0))
			}
		}
	}
	f.Sweep()
	w.varying = make([]bool, len(f.Insts))
	for _, v := range f.Params {
		w.varying[v] = spread(v) == Varying
	}
	for w.changed = true; w.changed; {
		w.changed = false
		for _, b := range w.order {
			w.nodes[b].waiting = w.nodes[b].carried
		}
		for _, b := range w.order {
			w.spreadThrough(b, spread)
			w.leave(b)
		}
	}
	return w
}

func (w *flow) set(flag *bool) {
	w.changed, *flag = w.changed || !*flag, true
}

// escapes reports whether the lanes in a block took v from different iterations of a loop.
func (w *flow) escapes(v ir.Value, user ir.Block) bool {
	if w.Op(v).Floats() {
		return false
	}
	for loop := w.loops.Of(w.At(v).Block); loop != nil && !loop.Contains(user); loop = loop.Parent {
		if w.leaks[loop.Index] {
			return true
		}
	}
	return false
}

// userOf returns the block in which v reads its operand i.
func userOf(f *ir.Func, v ir.Value, i int) ir.Block {
	if f.Op(v) == ir.Phi {
		return f.Pred(f.At(v).Block, i)
	}
	return f.At(v).Block
}

func (w *flow) spreadThrough(b ir.Block, spread func(ir.Value) Spread) {
	for _, v := range w.Blocks[b].Insts {
		own := spread(v)
		varies := own == Varying || w.Op(v) == ir.Phi && w.nodes[b].joins
		for i, arg := range w.Args(v) {
			varies = varies || own == AsOperands && (w.varying[arg] || w.escapes(arg, userOf(w.Func, v, i)))
		}
		if varies {
			w.set(&w.varying[v])
		}
	}
}

// leave finds where the wave goes from b.
func (w *flow) leave(b ir.Block) {
	n, succs, last := &w.nodes[b], w.Blocks[b].Succs, w.Terminator(b)
	n.diverges = w.Op(last) == ir.CondBr && w.varying[last]
	n.onward = n.onward[:0]
	if n.masked && len(n.waiting) > 0 {
		w.advance(n.waiting) // if no lane is here
	}
	for _, edge := range succs {
		to := &w.nodes[edge.Block]
		if to.number <= n.number {
			if carried := union(to.carried, n.waiting); len(carried) > len(to.carried) {
				to.carried, w.changed = carried, true
			}
			n.onward = append(n.onward, edge.Block)
			continue
		}
		ahead := union(n.waiting, []int{to.number})
		if n.diverges {
			ahead = union(ahead, []int{w.nodes[succs[0].Block].number, w.nodes[succs[1].Block].number})
			if w.set(&to.masked); len(w.Blocks[edge.Block].Preds) > 1 {
				w.set(&to.joins)
			}
		}
		next := w.advance(ahead)
		n.onward = append(n.onward, next)
		for loop := w.loops.Of(b); loop != nil && !loop.Contains(edge.Block); loop = loop.Parent {
			if loop.Contains(next) {
				w.set(&w.leaks[loop.Index])
			}
		}
	}
}

// advance takes the wave to the first of some blocks, while lanes wait at the others.
func (w *flow) advance(numbers []int) ir.Block {
	next := w.order[numbers[0]]
	w.nodes[next].waiting = union(w.nodes[next].waiting, numbers[1:])
	for _, number := range numbers[1:] {
		w.set(&w.nodes[w.order[number]].masked)
		w.set(&w.nodes[w.order[number]].joins)
	}
	return next
}

func union(a, b []int) []int {
	both := slices.Concat(a, b)
	slices.Sort(both)
	return slices.Compact(both)
}
