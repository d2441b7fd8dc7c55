package gpu

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// shapeLoops makes every cycle a loop, with a block of its own before its header and one for its way back.
// It leaves the analyses current.
func shapeLoops(f *ir.Func, cfg *analysis.CFG, loops *analysis.Loops) {
	for cfg.Compute(f); cfg.Irreducible; cfg.Compute(f) {
		dispatch(f, entriesOfTangle(f, cfg))
	}
	loops.Compute(f, cfg)
	for i := range loops.All {
		loop := &loops.All[i]
		latch := funnel(f, loop.Header, func(from ir.Block) bool { return slices.Contains(loop.Latches, from) })
		funnel(f, loop.Header, func(from ir.Block) bool { return from != latch })
	}
	cfg.Compute(f)
	loops.Compute(f, cfg)
}

// entriesOfTangle returns the blocks at which some cycles that are no loop can be entered.
func entriesOfTangle(f *ir.Func, cfg *analysis.CFG) (entries []ir.Block) {
	for _, from := range cfg.Order {
		for _, back := range f.Blocks[from].Succs {
			if cfg.Number(back.Block) > cfg.Number(from) || cfg.Dominates(back.Block, from) {
				continue
			}
			above := cfg.CommonDominator(from, back.Block)
			after := reach(f, back.Block, above, func(b *ir.BlockData) []ir.Edge { return b.Succs })
			before := reach(f, back.Block, above, func(b *ir.BlockData) []ir.Edge { return b.Preds })
			for _, b := range cfg.Order {
				if after[b] && before[b] && slices.ContainsFunc(f.Blocks[b].Preds, func(e ir.Edge) bool { return !after[e.Block] }) {
					entries = append(entries, b)
				}
			}
			if len(entries) > 1 {
				return entries
			}
			entries = nil
		}
	}
	panic("an irreducible function has no cycle with two entries")
}

// reach returns the blocks that some edges lead to from start, without passing one.
func reach(f *ir.Func, start, avoid ir.Block, edges func(*ir.BlockData) []ir.Edge) []bool {
	reached := make([]bool, len(f.Blocks))
	for work := []ir.Block{start}; len(work) > 0; {
		b := work[len(work)-1]
		work = work[:len(work)-1]
		for _, edge := range edges(&f.Blocks[b]) {
			if edge.Block != avoid && !reached[edge.Block] {
				reached[edge.Block], work = true, append(work, edge.Block)
			}
		}
	}
	return reached
}

// dispatch leads all edges into some blocks through one header, which a number tells where to go on.
func dispatch(f *ir.Func, entries []ir.Block) {
	b := ir.Builder{Func: f, Block: f.NewBlock()}
	var numbers []ir.Value
	for i, entry := range entries {
		numbers = append(numbers, slices.Repeat([]ir.Value{f.Const(ir.I32, uint64(i))}, len(f.Blocks[entry].Preds))...)
	}
	for _, entry := range entries {
		for _, phi := range f.Phis(entry) {
			args := slices.Repeat([]ir.Value{f.Undef(f.Type(phi))}, len(numbers))
			copy(args[len(f.Blocks[b.Block].Preds):], f.Args(phi))
			f.Replace(phi, f.NewPhi(b.Block, f.Type(phi), args...))
		}
		for _, edge := range slices.Clone(f.Blocks[entry].Preds) {
			f.Redirect(f.SplitEdge(edge.Block, int(edge.Index)), 0, b.Block)
		}
	}
	number := f.NewPhi(b.Block, ir.I32, numbers...)
	for i, entry := range entries[1:] {
		next := f.NewBlock()
		b.Branch(b.CmpInt(ir.EQ, number, int64(i+1)), 0, entry, next)
		b.Block = next
	}
	b.Jump(entries[0])
	f.Sweep()
}

// unifyExits leads all returns, and what cannot be reached, to one block.
func unifyExits(f *ir.Func) ir.Block {
	var exits []ir.Block
	for b := range ir.Block(len(f.Blocks)) {
		if len(f.Blocks[b].Insts) > 0 && len(f.Blocks[b].Succs) == 0 {
			exits = append(exits, b)
		}
	}
	if len(exits) == 1 {
		return exits[0]
	} else if len(exits) == 0 {
		return ir.NoBlock
	}
	b := ir.Builder{Func: f, Block: f.NewBlock()}
	var results []ir.Value
	for _, exit := range exits {
		if last := f.Terminator(exit); f.Op(last) == ir.Ret && results == nil {
			for _, x := range f.Args(last) {
				results = append(results, f.NewPhi(b.Block, f.Type(x)))
			}
		}
	}
	for _, exit := range exits {
		last := f.Terminator(exit)
		for i, phi := range results {
			if f.Op(last) == ir.Ret {
				f.AppendArg(phi, f.Arg(last, i))
			} else {
				f.AppendArg(phi, f.Undef(f.Type(phi)))
			}
		}
		f.Redefine(last, ir.Br)
		f.AddEdge(exit, b.Block)
	}
	b.Return(results...)
	return b.Block
}

// funnel leads some of the edges into a block through a new one.
func funnel(f *ir.Func, to ir.Block, takes func(from ir.Block) bool) ir.Block {
	b := ir.Builder{Func: f, Block: f.NewBlock()}
	phis := slices.Clone(f.Phis(to))
	merged := make([]ir.Value, len(phis))
	for i, phi := range phis {
		merged[i] = f.NewPhi(b.Block, f.Type(phi))
		f.At(merged[i]).Pos = f.At(phi).Pos
	}
	for i, edge := range slices.Backward(slices.Clone(f.Blocks[to].Preds)) {
		if takes(edge.Block) {
			for j, phi := range phis {
				f.AppendArg(merged[j], f.Arg(phi, i))
			}
			f.Redirect(edge.Block, int(edge.Index), b.Block)
		}
	}
	b.Jump(to)
	for i, phi := range phis {
		f.AppendArg(phi, merged[i])
	}
	return b.Block
}
