package stretch

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// addUndoing makes an iteration that hands back take back its stores, last one first.
//
//	x[i]++                 old := x[i]; x[i] = old + 1
//	check i < len(y)  =>   if i >= len(y) { x[i] = old; hand back }
//	y[i]++                 y[i]++
//
// Vector code leaves such an iteration to the scalar loop before it stores anything, and so pays nothing for this.
func (l *Loop) addUndoing() {
	stores := l.instructions(l.writesOutside)
	outermost := l.outermost()
	var undone []ir.Value
	last := map[analysis.Exit]int{} // the last of those that can run before an exit
	for _, store := range stores {
		exits := l.exitsAfter(l.At(store).Block, outermost)
		if len(exits) == 0 {
			continue
		}
		if l.loops.Of(l.At(store).Block) != outermost {
			ir.Refuse(l.At(store).Pos, "an inner loop stores, and may have to take that back")
		}
		if l.Op(store) != ir.Store {
			ir.Refuse(l.At(store).Pos, "it copies a block of memory, which it may have to take back")
		}
		for _, exit := range exits {
			last[exit] = len(undone)
		}
		undone = append(undone, store)
	}
	exits := outermost.Exits(l.Func, nil)
	chain := []ir.Block{l.Back()}
	for i, store := range undone {
		chain = append(chain, l.undoing(store, chain[i]))
	}
	for _, exit := range exits {
		if i, follows := last[exit]; follows {
			l.Redirect(exit.From, exit.Index, chain[i+1])
		}
	}
}

// exitsAfter returns the ways back that an iteration can take from a block on.
func (l *Loop) exitsAfter(start ir.Block, loop *analysis.Loop) (exits []analysis.Exit) {
	seen := map[ir.Block]bool{start: true, loop.Header: true}
	for work := []ir.Block{start}; len(work) > 0; work = work[1:] {
		for i, edge := range l.Blocks[work[0]].Succs {
			if !loop.Contains(edge.Block) {
				exits = append(exits, analysis.Exit{From: work[0], To: edge.Block, Index: i})
			} else if !seen[edge.Block] {
				seen[edge.Block], work = true, append(work, edge.Block)
			}
		}
	}
	return exits
}

// undoing returns a block that takes a store back, if it has run in this iteration, and goes on to another block.
func (l *Loop) undoing(store ir.Value, next ir.Block) ir.Block {
	in, address := *l.At(store), l.Arg(store, 0)
	t := l.Type(l.Arg(store, 1))
	l.Pos = in.Pos
	// Each slot is set at the start of an iteration, so that nothing seems to be carried from the one before.
	remember := func(x ir.Value) (slot ir.Value) {
		l.Block = ir.Entry
		slot = l.Alloca(l.Type(address), 8, 8)
		l.Block = l.Head()
		l.Store(slot, l.Zero(l.Type(x)), 1)
		l.insertBefore(store, l.New(ir.Inst{Op: ir.Store, Pos: in.Pos}, slot, x))
		return slot
	}
	load := in
	load.Op, load.Type = ir.Load, t
	old := l.New(load, address)
	l.insertBefore(store, old)
	hasRun, place, content := remember(l.Int(ir.I8, 1)), remember(address), remember(old)

	start, restore := l.NewLabel(), l.NewLabel()
	l.Block = start
	l.Branch(l.CmpInt(ir.NE, l.Load(ir.I8, hasRun, 1), 0), 0, restore, next)
	l.Block = restore
	l.Emit(in, l.Load(l.Type(address), place, 1), l.Load(t, content, 1))
	l.Jump(next)
	return start
}

func (l *Loop) insertBefore(anchor, v ir.Value) {
	b := l.At(anchor).Block
	l.Insert(b, slices.Index(l.Blocks[b].Insts, anchor), v)
}
