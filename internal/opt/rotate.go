package opt

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// maxRotated bounds the header that is copied ahead of a loop.
const maxRotated = 16

// RotateLoops gives loops one way back, and moves a test at the top to the bottom. It reports whether it changed any.
func (o *Optimizer) RotateLoops() bool {
	o.analyze()
	joined := false
	for i := range o.loops.All {
		if loop := &o.loops.All[i]; loop.Latch == ir.NoBlock && loop.Innermost && !o.calls(loop.Blocks) {
			joined = o.joinLatches(loop) || joined
		} else if o.testsAtTop(loop) {
			for i, edge := range o.Blocks[loop.Header].Succs {
				if o.loops.IsHeader(edge.Block) {
					o.SplitEdge(loop.Header, i) // or that loop would get a second way in
					joined = true
				}
			}
		}
	}
	o.analyze()
	var rotated []*analysis.Loop
	for i := range o.loops.All {
		if loop := &o.loops.All[i]; o.testsAtTop(loop) && !o.loops.IsHeader(o.Succ(loop.Header, 0)) && !o.loops.IsHeader(o.Succ(loop.Header, 1)) {
			rotated = append(rotated, loop)
		}
	}
	if len(rotated) == 0 {
		return joined
	}
	o.demoteHeaders(rotated)
	for _, loop := range rotated {
		o.peelHeader(loop)
	}
	o.PromoteSlots()
	return true
}

func (o *Optimizer) joinLatches(loop *analysis.Loop) bool {
	if slices.ContainsFunc(loop.Latches, func(b ir.Block) bool { return !canSplitEdges(o.Op(o.Terminator(b))) }) {
		return false
	}
	latch, phis := o.NewBlock(), slices.Clone(o.Phis(loop.Header))
	joins := make([]ir.Value, len(phis))
	for i, phi := range phis {
		joins[i] = o.NewPhi(latch, o.Type(phi))
	}
	for n := len(o.Blocks[loop.Header].Preds) - 1; n >= 0; n-- {
		if edge := o.Blocks[loop.Header].Preds[n]; loop.Contains(edge.Block) {
			for i, phi := range phis {
				o.AppendArg(joins[i], o.Arg(phi, n))
			}
			o.Redirect(edge.Block, int(edge.Index), latch)
			if hint := o.Blocks[edge.Block].Hint; hint != (ir.LoopHint{}) {
				o.Blocks[latch].Hint = hint
			}
		}
	}
	o.Block, o.Pos = latch, o.At(o.Terminator(loop.Header)).Pos
	o.Jump(loop.Header)
	for i, phi := range phis {
		o.AppendArg(phi, joins[i])
	}
	return true
}

func (o *Optimizer) testsAtTop(loop *analysis.Loop) bool {
	header := loop.Header
	if loop.Latch == ir.NoBlock || loop.Entering == ir.NoBlock || o.Op(o.Terminator(loop.Latch)) != ir.Br ||
		!canSplitEdges(o.Op(o.Terminator(loop.Entering))) || o.Op(o.Terminator(header)) != ir.CondBr ||
		loop.Contains(o.Succ(header, 0)) == loop.Contains(o.Succ(header, 1)) {
		return false
	}
	work := o.Blocks[header].Insts[len(o.Phis(header)):]
	return len(work) <= maxRotated && !slices.ContainsFunc(o.Blocks[header].Insts, func(v ir.Value) bool {
		in := o.At(v)
		return !in.IsPure() && in.Op != ir.Load && in.Op != ir.Phi && in.Op != ir.CondBr || in.Type.IsScalable()
	})
}

// demoteHeaders makes other blocks take the values of some headers from stack slots, so that a header can be copied.
func (o *Optimizer) demoteHeaders(loops []*analysis.Loop) {
	demoted, slots := make([]bool, len(o.Blocks)), make([]ir.Value, len(o.Insts))
	for _, loop := range loops {
		demoted[loop.Header] = true
	}
	var allocas []ir.Value
	reload := func(user, v ir.Value, b ir.Block) ir.Value {
		if home := o.At(v).Block; home == ir.NoBlock || home == b || !demoted[home] || int(v) >= len(slots) {
			return v
		}
		if slots[v] == ir.None {
			slots[v] = o.New(ir.Inst{Op: ir.Alloca, Type: o.Module.Ptr(0), Aux: uint64(o.storeSize(o.Type(v)))})
			allocas = append(allocas, slots[v])
		}
		o.Block, o.Pos = b, o.At(user).Pos
		return o.Load(o.Type(v), slots[v], 1)
	}
	for _, b := range o.cfg.Order {
		o.taken = o.Take(b, o.taken)
		for _, v := range o.taken {
			for i := 0; i < len(o.Args(v)) && o.Op(v) != ir.Phi; i++ {
				o.SetArg(v, i, reload(v, o.Arg(v, i), b))
			}
			o.Append(b, v)
		}
	}
	for _, b := range o.cfg.Order {
		for _, phi := range o.Phis(b) {
			for i, edge := range o.Blocks[b].Preds {
				if earlier := o.Incoming(phi, edge.Block); int(earlier) >= len(slots) {
					o.SetArg(phi, i, earlier) // edges from one block carry one value
				} else {
					o.SetArg(phi, i, reload(phi, o.Arg(phi, i), edge.Block))
				}
			}
		}
	}
	for v, slot := range slots {
		if slot != ir.None {
			o.Block = o.At(ir.Value(v)).Block
			o.Store(slot, ir.Value(v), 1)
		}
	}
	o.Insert(ir.Entry, 0, allocas...)
}

// peelHeader runs a copy of the header on the way into the loop. The header is then the loop's last block.
func (o *Optimizer) peelHeader(loop *analysis.Loop) {
	header := loop.Header
	in := o.Blocks[header].Preds[slices.IndexFunc(o.Blocks[header].Preds, func(e ir.Edge) bool { return !loop.Contains(e.Block) })]
	ahead, twins := o.SplitEdge(in.Block, int(in.Index)), map[ir.Value]ir.Value{}
	twin := func(v ir.Value) ir.Value {
		if own, ok := twins[v]; ok {
			return own
		}
		return v
	}
	for _, phi := range o.Phis(header) {
		twins[phi] = o.Incoming(phi, ahead)
	}
	o.RemoveSuccs(ahead)
	o.dropTerminator(ahead)
	for _, v := range o.Blocks[header].Insts[len(twins):] {
		args := slices.Clone(o.Args(v))
		for i, arg := range args {
			args[i] = twin(arg)
		}
		twins[v] = o.New(*o.At(v), args...)
		o.Append(ahead, twins[v])
	}
	for _, edge := range o.Blocks[header].Succs {
		o.AddEdge(ahead, edge.Block)
		for _, phi := range o.Phis(edge.Block) {
			o.AppendArg(phi, twin(o.Arg(phi, int(edge.Index))))
		}
		if loop.Contains(edge.Block) {
			o.Blocks[edge.Block].Pos = o.Blocks[header].Pos
		}
	}
	o.Blocks[header].Hint, o.Blocks[loop.Latch].Hint = o.Blocks[loop.Latch].Hint, ir.LoopHint{}
}
