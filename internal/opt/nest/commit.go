package nest

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/affine"
	"github.com/weft/weft/internal/ir/analysis"
)

// use is an operand of an instruction.
type use struct {
	user    ir.Value
	operand int
}

func valuesOf(f *ir.Func, uses []use) (values []ir.Value) {
	for _, u := range uses {
		if v := f.Arg(u.user, u.operand); !slices.Contains(values, v) {
			values = append(values, v)
		}
	}
	return values
}

// usesAfter returns the uses of a nest's values that can follow its ordinary end. It reports false if one of them can
// also follow a failed check, since no one value would then serve it.
func (t *Tiler) usesAfter(root *analysis.Loop) (uses []use, ok bool) {
	f, exit := t.f, t.f.Blocks[root.Latch].Succs[affine.WayOut(t.f, root)]
	isOnlyWayIn := len(f.Blocks[exit.Block].Preds) == 1
	var follows map[ir.Block]bool
	// Only the blocks that the nest dominates can use its values, and the phis of their successors.
	visit := func(u use, at ir.Block, isOnExit bool) {
		switch {
		case !root.Defines(f, f.Arg(u.user, u.operand)):
		case isOnExit || isOnlyWayIn && t.cfg.Dominates(exit.Block, at):
			uses = append(uses, u)
		case !root.Contains(at):
			if follows == nil {
				follows = reachedFrom(f, exit.Block, root.Header)
			}
			ok = ok && !follows[at]
		}
	}
	ok = !root.Contains(exit.Block)
	for _, b := range t.cfg.Dominated(root.Header) {
		for _, v := range f.Blocks[b].Insts {
			for i := 0; !root.Contains(b) && f.Op(v) != ir.Phi && i < len(f.Args(v)); i++ {
				visit(use{v, i}, b, false)
			}
		}
		for _, edge := range f.Blocks[b].Succs {
			for _, phi := range f.Phis(edge.Block) {
				visit(use{phi, int(edge.Index)}, b, edge == exit)
			}
		}
	}
	return uses, ok
}

// reachedFrom returns the blocks that can be reached from one without passing another.
func reachedFrom(f *ir.Func, start, barrier ir.Block) map[ir.Block]bool {
	reached := map[ir.Block]bool{start: true, barrier: true}
	for work := []ir.Block{start}; len(work) > 0; work = work[1:] {
		for _, edge := range f.Blocks[work[0]].Succs {
			if !reached[edge.Block] {
				reached[edge.Block], work = true, append(work, edge.Block)
			}
		}
	}
	return reached
}

// commit puts the tiled nest beside the plain one, and returns the header of the hot loop of its widest tile.
//
//	entering -> checks -> sweep ---------> join -> exit
//	              |                         ^
//	              +-----> the plain nest ---+
func (t *tiling) commit() (hottest ir.Block) {
	f, root := t.tiler.f, t.source
	way := slices.IndexFunc(f.Blocks[root.Entering].Succs, func(e ir.Edge) bool { return e.Block == root.Header })
	join := f.SplitEdge(root.Latch, affine.WayOut(f, root))
	plain := f.SplitEdge(root.Entering, way)
	checks := f.NewBlock()
	f.Redirect(root.Entering, way, checks)

	e := t.newEmitter(ir.Builder{Func: f, Block: checks}, func(v ir.Value) ir.Value { return v })
	failed := plain
	if pauses := t.tiler.opts.Pauses; pauses != nil {
		failed = e.newBlock()
		pauses.Decline(&ir.Builder{Func: f, Block: failed, Pos: e.Pos})
	}
	e.check(failed)
	e.startProgress()
	e.withScratch(e.sweep)

	joined := map[ir.Value]ir.Value{}
	for _, v := range valuesOf(f, t.uses) {
		joined[v] = f.NewPhi(join, f.Type(v), v, e.result(t.Results[v], f.Type(v)))
	}
	e.Jump(join)
	for _, u := range t.uses {
		f.SetArg(u.user, u.operand, joined[f.Arg(u.user, u.operand)])
	}
	t.tiler.dropUnreachable(checks)
	return e.hottest
}

// dropUnreachable deletes the plain nest if nothing leads to it, and clears what was only for prices from the blocks
// that were added.
func (t *Tiler) dropUnreachable(firstAdded ir.Block) {
	t.cfg.Compute(t.f)
	for b := range ir.Block(len(t.f.Blocks)) {
		if !t.cfg.Reachable(b) {
			t.f.DeleteBlock(b)
		}
		if b >= firstAdded {
			t.f.Blocks[b].Hint.Trips = 0
		}
	}
}

func (e *emitter) result(r affine.Address, t ir.Type) ir.Value {
	if t.IsPtr() {
		return e.PtrAdd(e.value(e.Nest.Symbol(r.Base), point{}), e.invariant(r.Offset), 1, 0)
	}
	return e.Cast(ir.Trunc, t, e.wide(r.Offset))
}

// scratchBytes returns the stack that a tiling needs.
func (t *tiling) scratchBytes() int { return t.blocks.panel + t.blocks.sums }

// withScratch runs body with scratch memory. That is taken from the stack only meanwhile, so a caller that is recursive
// does not hold it at each level. Go's frames are fixed, but its stacks grow.
func (e *emitter) withScratch(body func()) {
	bytes, pointer := e.scratchBytes(), e.Module.Ptr(0)
	switch {
	case bytes == 0:
		if e.needsSpare() {
			e.scratch = e.frameSlot(8)
			e.Store(e.scratch, e.Zero(ir.I64), 8)
		}
		body()
	case e.Sig.Conv == ir.ConvGo:
		slot := e.frameSlot(bytes + scratchAlign)
		e.scratch = e.PtrAdd(slot, e.ApplyInt(ir.And, e.Neg(e.Cast(ir.PtrToInt, e.index, slot)), scratchAlign-1), 1, 0)
		body()
	default:
		saved := e.Make(ir.StackSave, pointer)
		e.scratch = e.Emit(ir.Inst{Op: ir.DynAlloca, Sub: uint8(ir.Log2(scratchAlign)), Type: pointer}, e.number(bytes))
		body()
		e.Make(ir.StackRestore, ir.Void, saved)
	}
}

func (e *emitter) frameSlot(bytes int) ir.Value {
	entry := ir.Builder{Func: e.Func, Block: ir.Entry, Pos: e.Pos}
	return entry.Alloca(e.Module.Ptr(0), uint64(bytes), 8)
}
