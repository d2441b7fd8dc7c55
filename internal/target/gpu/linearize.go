package gpu

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// Change says what an Activate does to the lanes that run.
type Change uint8

// The changes.
const (
	Widens     Change = iota // it may add lanes
	Narrows                  // it keeps some of those that ran
	NarrowsAll               // likewise, and no lane was waiting
)

// linearizer rewrites a function so that its blocks and edges are those of the wave.
//
// Every value is then a whole register, of which an instruction sets the lanes that run and leaves the others
// unknown. Only Merge keeps them. So a register allocator needs to know nothing of lanes, if its own moves copy all.
type linearizer struct {
	*flow
	variables
	gates   []ir.Block // by block: the new one that activates its lanes, if it is masked
	sources []ir.Block // by block: an earlier one that has the same lanes, or NoBlock
	active  []ir.Value // by block
}

// Linearize rewrites the divergent branches of legal IR, in which spread knows what varies, into masks.
func Linearize(f *ir.Func, spread func(ir.Value) Spread) {
	w := analyzeFlow(f, spread)
	if !slices.ContainsFunc(w.nodes, func(n node) bool { return n.diverges }) {
		return
	}
	l := linearizer{flow: w, variables: variables{f: f}, active: make([]ir.Value, len(f.Blocks))}
	l.gates, l.sources = make([]ir.Block, len(f.Blocks)), make([]ir.Block, len(f.Blocks))
	l.carryEscapes()
	for _, b := range w.order {
		if l.gates[b] = b; w.nodes[b].masked {
			l.gates[b], l.sources[b] = f.NewBlock(), l.sameLanes(b)
			l.carryPhis(b)
			l.fillGate(b)
		}
	}
	for _, b := range w.order {
		l.redirect(b)
	}
	for _, b := range w.order {
		l.openGate(b)
	}
	var wave analysis.CFG
	var loops analysis.Loops
	wave.Compute(f)
	loops.Compute(f, &wave)
	l.resolve(&wave, &loops)
	l.carrySkipped(&wave)
	l.resolve(&wave, &loops)
	l.mergeGates()
	f.Sweep()
}

// carryEscapes keeps, for each lane, the last value that a loop gave it.
func (l *linearizer) carryEscapes() {
	l.carry(l.order, merges, l.escapes)
}

// carrySkipped gives a phi to each value whose block the wave may pass by.
func (l *linearizer) carrySkipped(wave *analysis.CFG) {
	l.carry(wave.Order, replaces, func(v ir.Value, user ir.Block) bool { return !l.Op(v).Floats() && !wave.Dominates(l.At(v).Block, user) })
}

func (l *linearizer) carry(blocks []ir.Block, how update, needs func(v ir.Value, user ir.Block) bool) {
	carriers := map[ir.Value]*variable{}
	for _, b := range blocks {
		for _, v := range l.Blocks[b].Insts {
			for i, arg := range l.Args(v) {
				user := userOf(l.Func, v, i)
				if !needs(arg, user) {
					continue
				}
				if carriers[arg] == nil {
					carriers[arg] = l.declare(l.Type(arg), how)
					carriers[arg].assign(l.At(arg).Block, arg)
				}
				carried := l.read(carriers[arg], user)
				l.SetArg(v, i, carried)
			}
		}
	}
}

func (l *linearizer) carryPhis(b ir.Block) {
	phis := l.Phis(b)
	for _, phi := range phis {
		carrier := l.declare(l.Type(phi), merges)
		for i, arg := range l.Args(phi) {
			if l.Op(arg) != ir.Undef {
				carrier.assign(l.Pred(b, i), arg)
			}
		}
		l.Replace(phi, l.read(carrier, b))
	}
	l.Blocks[b].Insts = l.Blocks[b].Insts[len(phis):]
}

// sameLanes returns a block before b of which all lanes, and no others, come to b, or NoBlock.
func (l *linearizer) sameLanes(b ir.Block) ir.Block {
	top := l.cfg.Idom(b)
	for l.loops.Of(top) != l.loops.Of(b) {
		top = l.cfg.Idom(top)
	}
	for _, between := range slices.Backward(l.order[l.nodes[top].number:l.nodes[b].number]) {
		if !l.cfg.Dominates(top, between) || slices.ContainsFunc(l.Blocks[between].Succs, func(e ir.Edge) bool { return l.nodes[e.Block].number > l.nodes[b].number }) {
			return ir.NoBlock
		}
	}
	return top
}

func (l *linearizer) builder(b ir.Block) *ir.Builder {
	return &ir.Builder{Func: l.Func, Block: b, Pos: l.At(l.Terminator(b)).Pos}
}

func (l *linearizer) activeIn(b ir.Block) ir.Value {
	if l.active[b] == ir.None {
		l.active[b] = l.builder(b).Emit(ir.Inst{Op: ir.Machine, Sub: Active, Flags: ir.ReadsMemory, Type: ir.I1})
	}
	return l.active[b]
}

// lanesOf returns the mask of the lanes that take an edge.
func (l *linearizer) lanesOf(edge ir.Edge) ir.Value {
	b, last := l.builder(edge.Block), l.Terminator(edge.Block)
	switch {
	case l.Op(last) == ir.Br:
		return l.activeIn(edge.Block)
	case edge.Index == 0:
		return b.Apply(ir.And, l.activeIn(edge.Block), l.Arg(last, 0))
	}
	return b.Apply(ir.And, l.activeIn(edge.Block), b.Not(l.Arg(last, 0)))
}

// fillGate activates the lanes that come to b. A kernel's end needs none.
func (l *linearizer) fillGate(b ir.Block) {
	preds, last := l.Blocks[b].Preds, l.Terminator(b)
	if len(l.Blocks[b].Insts) == 1 && l.Op(last) == ir.Ret && l.Sig.Conv == ir.ConvKernel {
		return
	}
	var change Change
	var mask ir.Value
	switch {
	case !l.nodes[b].joins:
		if change, mask = Narrows, l.lanesOf(preds[0]); len(l.nodes[preds[0].Block].waiting) == 0 {
			change = NarrowsAll
		}
	case l.sources[b] != ir.NoBlock:
		mask = l.activeIn(l.sources[b])
	default:
		pending := l.declare(ir.I1, gathers)
		for _, edge := range preds {
			pending.assign(edge.Block, l.lanesOf(edge))
		}
		mask = l.read(pending, l.gates[b])
	}
	gate := ir.Builder{Func: l.Func, Block: l.gates[b], Pos: l.builder(preds[0].Block).Pos}
	gate.Emit(ir.Inst{Op: ir.Machine, Sub: Activate, Flags: ir.WritesMemory, Type: ir.I1, Aux: uint64(change)}, mask)
}

// redirect turns b's edges into those of the wave. Only masked blocks gain or lose any, and they have no phis left.
func (l *linearizer) redirect(b ir.Block) {
	onward := l.nodes[b].onward
	if len(onward) == 2 && onward[0] == onward[1] && l.nodes[onward[0]].masked {
		l.RemoveEdge(b, 1)
		l.Redefine(l.Terminator(b), ir.Br)
		onward = onward[:1]
	}
	for i, to := range onward {
		if l.gates[to] != l.Succ(b, i) {
			l.Redirect(b, i, l.gates[to])
		}
	}
}

// openGate leads from the gate of b to it or, if no lane has come, past it. Scalar code must not run for no lane.
func (l *linearizer) openGate(b ir.Block) {
	n := &l.nodes[b]
	if !n.masked {
		return
	}
	gate := ir.Builder{Func: l.Func, Block: l.gates[b]}
	if len(n.waiting) == 0 || n.joins && l.sources[b] != ir.NoBlock {
		gate.Jump(b)
		return
	}
	activate, chance := l.Blocks[gate.Block].Insts[0], ir.Certain*7/8
	gate.Pos = l.At(activate).Pos
	gate.Branch(activate, chance, b, l.gates[l.order[n.waiting[0]]])
}

// mergeGates moves a gate to the end of its only predecessor, where it can share instructions with the mask.
func (l *linearizer) mergeGates() {
	for _, b := range l.order {
		gate := l.gates[b]
		if gate == b || len(l.Blocks[gate].Preds) != 1 {
			continue
		}
		if from := l.Pred(gate, 0); len(l.Blocks[from].Succs) == 1 {
			l.RemoveSuccs(from)
			insts := l.Blocks[from].Insts
			l.Blocks[from].Insts = insts[:len(insts)-1]
			l.Insert(from, len(insts)-1, l.Take(gate, nil)...)
			l.MoveSuccs(gate, from)
		}
	}
}
