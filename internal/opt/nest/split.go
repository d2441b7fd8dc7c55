package nest

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/affine"
	"github.com/weft/weft/internal/ir/analysis"
	"github.com/weft/weft/internal/ir/scev"
)

// This file splits an inner loop that reads a pivot out of the array that it updates, as elimination and shortest
// paths do. At most one iteration can change the pivot, so it is invariant up to that one, and again after it.
//
//	for j := range n {                   for each of [0, k] and (k, n) {
//		row[j] -= row[k] * x[j]    =>        pivot := row[k]
//	}                                        for j in that range { row[j] -= pivot * x[j] }
//	                                     }

// pivot is such a load, with the one store that can reach it.
type pivot struct {
	load      ir.Value
	address   scev.Expr
	firstSet  scev.Expr // the address of the store in the first iteration
	backedges scev.Count
}

// splitAtPivots splits each innermost loop that has one.
func (t *Tiler) splitAtPivots() {
	for i := range t.loops.All {
		loop := &t.loops.All[i]
		if !loop.Innermost || loop.Parent == nil || t.tiled[loop.Header] {
			continue
		}
		loop.FindEntering(t.f)
		if p, ok := t.findPivot(loop); ok {
			t.split(loop, p)
		}
	}
}

func (t *Tiler) findPivot(loop *analysis.Loop) (p pivot, ok bool) {
	f := t.f
	if !t.isFree(loop) || !affine.IsPlain(f, loop) {
		return p, false
	}
	var stores []ir.Value
	for _, b := range loop.Blocks {
		for _, v := range f.Blocks[b].Insts {
			if f.At(v).Writes() {
				stores = append(stores, v)
			}
		}
	}
	// A load in the header runs in every iteration, and so is safe to do before the first.
	for _, v := range f.Blocks[loop.Header].Insts {
		if f.At(v).Writes() {
			break
		}
		if f.Op(v) != ir.Load || loop.Defines(f, analysis.Decompose(f, f.Arg(v, 0)).Index) {
			continue
		}
		read := analysis.Location{Object: analysis.Object(f, f.Arg(v, 0))}
		reaching := slices.DeleteFunc(slices.Clone(stores), func(store ir.Value) bool {
			return t.aliases.Distinct(&analysis.Location{Object: analysis.Object(f, f.Arg(store, 0))}, &read)
		})
		if len(reaching) == 1 && analysis.Locate(f, reaching[0]).Object == read.Object {
			if p, ok = t.pivotOf(loop, v, reaching[0]); ok {
				break
			}
		}
	}
	return p, ok
}

// pivotOf reports whether a load has one address, and a store steps through elements that are just like that one.
func (t *Tiler) pivotOf(loop *analysis.Loop, load, store ir.Value) (p pivot, ok bool) {
	f, size := t.f, t.f.Type(load).Bytes()
	isAlike := f.Op(store) == ir.Store && f.DataType(store) == f.Type(load) && ir.IsPow2(size) &&
		min(f.At(load).Align(), f.At(store).Align()) >= size
	if !isAlike {
		return p, false
	}
	t.scev.Enter(f, &t.loops, loop)
	address, drift, isAffine := t.scev.Recurrence(f.Arg(load, 0))
	firstSet, step, isStoreAffine := t.scev.Recurrence(f.Arg(store, 0))
	backedges, isCounted := t.scev.Backedges()
	if !isAffine || !isStoreAffine || !isCounted || backedges.Type().Bits() > address.Type.Bits() {
		return p, false
	}
	isSteady := drift.Equal(scev.Constant(drift.Type, 0)) && step.Equal(scev.Constant(step.Type, int64(size)))
	isOutside := t.scev.Sum(address, firstSet, -1).Const < 0 && address.SameTerms(firstSet)
	return pivot{load, address, firstSet, backedges}, isSteady && !isOutside
}

// split builds these blocks:
//
//	entering -> ahead -> segment -> header ... latch -> after -> exit
//	                        ^                             |
//	                        +-----------------------------+
func (t *Tiler) split(loop *analysis.Loop, p pivot) {
	f, index := t.f, p.address.Type
	way := slices.IndexFunc(f.Blocks[loop.Entering].Succs, func(e ir.Edge) bool { return e.Block == loop.Header })
	segment := f.SplitEdge(loop.Entering, way)
	b := ir.Builder{Func: f, Block: f.SplitEdge(loop.Entering, way), Pos: f.At(p.load).Pos}
	f.Blocks[segment].Pos = f.Blocks[loop.Header].Pos
	total := b.ApplyInt(ir.Add, b.Cast(ir.ZExt, index, p.backedges.Expand(&b)), 1)
	distance := b.Apply(ir.Sub, scev.Expand(&b, p.address, index), scev.Expand(&b, p.firstSet, index))
	changing := b.ApplyInt(ir.LShr, distance, int64(ir.Log2(f.Type(p.load).Bytes())))
	firstCount := b.ApplyInt(ir.Add, b.Apply(ir.UMin, changing, b.ApplyInt(ir.Add, total, -1)), 1)
	secondCount, address := b.Apply(ir.Sub, total, firstCount), scev.Expand(&b, p.address, f.Type(f.Arg(p.load, 0)))

	wayOut, fromSegment := affine.WayOut(f, loop), int(f.Blocks[segment].Succs[0].Index)
	after := f.SplitEdge(loop.Latch, wayOut)
	f.AddEdge(after, segment)
	for _, phi := range f.Phis(loop.Header) {
		f.SetArg(phi, fromSegment, f.NewPhi(segment, f.Type(phi), f.Arg(phi, fromSegment), f.Arg(phi, 1-fromSegment)))
	}
	count := f.NewPhi(segment, index, firstCount, secondCount)
	left := f.NewPhi(segment, index, secondCount, f.Zero(index))
	b.Block = segment
	f.Replace(p.load, b.Like(p.load, f.Type(p.load), address))

	done := f.NewPhi(loop.Header, index, f.Zero(index), f.Zero(index))
	b.Block = loop.Latch
	next := b.ApplyFlags(ir.Add, ir.NUW, done, f.Int(index, 1))
	f.SetArg(done, 1-fromSegment, next)
	f.SetArg(f.Terminator(loop.Latch), 0, b.Cmp([...]ir.Pred{ir.EQ, ir.NE}[wayOut], next, count))
	b.Block = after
	f.Redefine(f.Terminator(after), ir.CondBr, b.CmpInt(ir.EQ, left, 0))
	f.Blocks[after].Hint.Disable = true
	f.Sweep()
}
