package opt

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
	"github.com/weft/weft/internal/ir/scev"
)

// Bounds on unrolling: the instructions of an unrolled body and its copies, and of a loop that is unrolled fully.
const (
	unrolledSize   = 40
	unrolledCopies = 4
	straightSize   = 160
)

// UnrollFully turns each small loop of at most some iterations, whose count is constant, into straight code.
// It reports whether there was one.
func (o *Optimizer) UnrollFully(most uint64) bool {
	return o.eachSmallLoop(func(loop *analysis.Loop, count scev.Count, size int) bool {
		n, ok := count.Uint()
		if ok = ok && n < most && int(n+1)*size <= straightSize; ok {
			o.straighten(loop, int(n))
		}
		return ok
	})
}

// UnrollLoops puts a loop of several iterations at once ahead of each small counted loop. That loop stays, to run
// the last iterations, so nothing after it changes.
func (o *Optimizer) UnrollLoops() {
	if o.target.Info().Lockstep { // its lanes would take turns in the two loops
		return
	}
	o.eachSmallLoop(func(loop *analysis.Loop, count scev.Count, size int) bool {
		copies := min(unrolledCopies, unrolledSize/size)
		ok := copies > 1 && o.scev.MaxBackedges() >= 2*unrolledCopies
		if ok {
			o.unroll(loop, count, 1<<ir.Log2(copies))
		}
		return ok
	})
}

// eachSmallLoop offers each counted loop of one block to a transformation, and reports whether that took any.
func (o *Optimizer) eachSmallLoop(transform func(loop *analysis.Loop, count scev.Count, size int) bool) (changed bool) {
	if o.Sig.Attrs&(ir.OptSize|ir.OptNone) != 0 {
		return false
	}
	o.analyze()
	for i := range o.loops.All {
		loop := &o.loops.All[i]
		if len(loop.Blocks) != 1 || !o.isPlainLoop(loop) {
			continue
		}
		if size := o.workIn(loop.Header); size <= straightSize/2 {
			o.enterLoop(loop)
			o.scev.Enter(o.Func, &o.loops, loop)
			count, ok := o.scev.Backedges()
			changed = ok && transform(loop, count, size) || changed
		}
	}
	if changed {
		o.Sweep()
	}
	return changed
}

// workIn returns about how many machine instructions a block takes. One that is too slow for a copy to help counts as many.
func (o *Optimizer) workIn(b ir.Block) int {
	size := 0
	for _, v := range o.Blocks[b].Insts {
		switch in := o.At(v); {
		case in.Op == ir.Phi || in.Op == ir.PtrAdd || in.Op == ir.CondBr || in.Op == ir.ICmp:
		case !in.IsPure() && in.Op != ir.Load && in.Op != ir.Store && in.Op != ir.Prefetch, in.Op == ir.Math:
			size += straightSize
		case in.Op.IsDivision():
			size += unrolledSize / 2
		default:
			size++
		}
	}
	return max(1, size)
}

// copyIteration emits the body of a loop of one block, whose phis have some values, and gives them their next ones.
func (o *Optimizer) copyIteration(b *ir.Builder, header ir.Block, values []ir.Value) {
	if len(o.twins) < len(o.Insts) {
		o.twins = ir.Resize(o.twins, 2*len(o.Insts))
	}
	twin := func(v ir.Value) ir.Value {
		if o.At(v).Block == header {
			return o.twins[v]
		}
		return v
	}
	insts := o.Blocks[header].Insts
	for i, value := range values {
		o.twins[insts[i]] = value
	}
	for _, v := range insts[len(values) : len(insts)-1] {
		var space [4]ir.Value
		args := space[:0]
		for _, arg := range o.Args(v) {
			args = append(args, twin(arg))
		}
		b.Pos = o.At(v).Pos
		o.twins[v] = b.Emit(*o.At(v), args...)
	}
	for i := range values {
		values[i] = twin(o.Incoming(insts[i], header))
	}
}

func (o *Optimizer) edgeInto(loop *analysis.Loop) int {
	return slices.IndexFunc(o.Blocks[loop.Entering].Succs, func(e ir.Edge) bool { return e.Block == loop.Header })
}

// straighten runs all iterations but the last ahead of the loop, which then does not repeat.
func (o *Optimizer) straighten(loop *analysis.Loop, backedges int) {
	header, ahead := loop.Header, o.SplitEdge(loop.Entering, o.edgeInto(loop))
	var values []ir.Value
	for _, phi := range o.Phis(header) {
		values = append(values, o.Incoming(phi, ahead))
	}
	for range backedges {
		o.copyIteration(o.folding(ahead), header, values)
	}
	o.keepOnly(header, slices.IndexFunc(o.Blocks[header].Succs, func(e ir.Edge) bool { return e.Block != header }))
	for i, phi := range o.Phis(header) {
		o.SetArg(phi, 0, values[i])
	}
}

// constantStep returns what each iteration adds to a phi, or 0.
func (o *Optimizer) constantStep(phi, next ir.Value) int64 {
	in := o.At(next)
	if in.Op != ir.Add && in.Op != ir.PtrAdd || o.Arg(next, 0) != phi || o.Op(o.Arg(next, 1)) != ir.Const || in.Type.IsVector() {
		return 0
	}
	n, _ := o.Sint(o.Arg(next, 1))
	if in.Op == ir.PtrAdd {
		n *= int64(in.Aux)
	}
	return n
}

func advance(b *ir.Builder, x, by ir.Value) ir.Value {
	if b.Type(x).IsPtr() {
		return b.PtrAdd(x, by, 1, 0)
	}
	return b.Apply(ir.Add, x, by)
}

func (o *Optimizer) unroll(loop *analysis.Loop, count scev.Count, copies int) {
	header, way := loop.Header, o.edgeInto(loop)
	rest := o.SplitEdge(loop.Entering, way)
	ahead, body := o.SplitEdge(loop.Entering, way), o.NewBlock()
	o.Pos = o.At(o.Terminator(header)).Pos
	o.RemoveSuccs(ahead)
	o.dropTerminator(ahead)
	b := o.folding(ahead)
	iterations := b.ApplyInt(ir.And, count.Expand(b), -int64(copies))
	b.Branch(b.CmpInt(ir.NE, iterations, 0), 0, body, rest)

	phis := slices.Clone(o.Phis(header))
	own, values, steps := make([]ir.Value, len(phis)), make([]ir.Value, len(phis)), make([]int64, len(phis))
	for i, phi := range phis {
		own[i], steps[i] = o.NewPhi(body, o.Type(phi), o.Incoming(phi, rest)), o.constantStep(phi, o.Incoming(phi, header))
		values[i] = own[i]
	}
	b.Block = body
	for n := range copies {
		o.copyIteration(b, header, values)
		for i, phi := range phis {
			if steps[i] != 0 {
				values[i] = advance(b, own[i], o.Int(o.Type(phi).AsInt(), steps[i]*int64(n+1)))
			}
		}
	}
	b.Branch(o.unrolledTest(b, ahead, iterations, own, values, steps, copies), 0, body, rest)
	for i, phi := range phis {
		o.AppendArg(own[i], values[i])
		o.SetArg(phi, int(o.Blocks[rest].Succs[0].Index), o.NewPhi(rest, o.Type(phi), o.Arg(own[i], 0), values[i]))
	}
}

// unrolledTest returns whether the unrolled loop goes on. It uses a counter that is too wide to come round, if there is one.
func (o *Optimizer) unrolledTest(b *ir.Builder, ahead ir.Block, iterations ir.Value, phis, nexts []ir.Value, steps []int64, copies int) ir.Value {
	for i, phi := range phis {
		if t := o.Type(phi).AsInt(); t == ir.I64 && steps[i] != 0 && max(steps[i], -steps[i]) < 1<<12 {
			before := o.folding(ahead)
			return b.Cmp(ir.NE, nexts[i], advance(before, o.Arg(phi, 0), before.ApplyInt(ir.Mul, before.Cast(ir.ZExt, t, iterations), steps[i])))
		}
	}
	left := o.NewPhi(b.Block, o.Type(iterations), iterations)
	next := b.ApplyInt(ir.Add, left, -int64(copies))
	o.AppendArg(left, next)
	return b.CmpInt(ir.NE, next, 0)
}
