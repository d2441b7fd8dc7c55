package opt

import (
	"slices"

	"github.com/weft/weft/internal/analysis"
	"github.com/weft/weft/internal/analysis/scev"
	"github.com/weft/weft/internal/ir"
)

// unrolledSize bounds the instructions of an unrolled body, and unrolledCopies its copies.
const (
	unrolledSize   = 40
	unrolledCopies = 4
)

// UnrollLoops puts a loop of several iterations at once ahead of each small counted loop. That loop stays, to run
// the last iterations, so nothing after it changes.
func (o *Optimizer) UnrollLoops() {
	if o.Sig.Attrs&(ir.OptSize|ir.OptNone) != 0 {
		return
	}
	o.analyze()
	changed := false
	for i := range o.loops.All {
		loop := &o.loops.All[i]
		if len(loop.Blocks) != 1 || !o.isPlainLoop(loop) {
			continue
		}
		size := 0
		for _, v := range o.Blocks[loop.Header].Insts {
			if in := o.At(v); in.Op != ir.Phi && in.Op != ir.PtrAdd && in.Op != ir.CondBr && in.Op != ir.ICmp {
				if size++; !in.IsPure() && in.Op != ir.Load && in.Op != ir.Store || in.Op >= ir.UDiv && in.Op <= ir.SRem || in.Op == ir.Math {
					size = unrolledSize
				}
			}
		}
		o.scev.Enter(o.Func, &o.loops, loop)
		copies := min(unrolledCopies, unrolledSize/max(1, size))
		if count, ok := o.scev.Backedges(); ok && copies > 1 && o.scev.MaxBackedges() >= 2*unrolledCopies {
			o.unroll(loop, count, 1<<ir.Log2(copies))
			changed = true
		}
	}
	if changed {
		o.analyzed = false
		o.Sweep()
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
	header := loop.Header
	way := slices.IndexFunc(o.Blocks[loop.Entering].Succs, func(e ir.Edge) bool { return e.Block == header })
	rest := o.SplitEdge(loop.Entering, way)
	ahead, body := o.SplitEdge(loop.Entering, way), o.NewBlock()
	o.Pos = o.At(o.Terminator(header)).Pos
	o.RemoveSuccs(ahead)
	o.dropTerminator(ahead)
	b := o.folding(ahead)
	iterations := b.ApplyInt(ir.And, count.Expand(b), -int64(copies))
	b.Branch(b.CmpInt(ir.NE, iterations, 0), 0, body, rest)

	phis, insts := slices.Clone(o.Phis(header)), o.Blocks[header].Insts
	o.twins = slices.Grow(o.twins[:0], len(o.Insts))[:len(o.Insts)]
	twin := func(v ir.Value) ir.Value {
		if o.At(v).Block == header {
			return o.twins[v]
		}
		return v
	}
	own, values, steps := make([]ir.Value, len(phis)), make([]ir.Value, len(phis)), make([]int64, len(phis))
	for i, phi := range phis {
		own[i], steps[i] = o.NewPhi(body, o.Type(phi), o.Incoming(phi, rest)), o.constantStep(phi, o.Incoming(phi, header))
		values[i] = own[i]
	}
	b.Block = body
	for n := range copies {
		for i, phi := range phis {
			o.twins[phi] = values[i]
		}
		for _, v := range insts[len(phis) : len(insts)-1] {
			args := slices.Clone(o.Args(v))
			for i, arg := range args {
				args[i] = twin(arg)
			}
			b.Pos = o.At(v).Pos
			o.twins[v] = b.Emit(*o.At(v), args...)
		}
		for i, phi := range phis {
			if values[i] = twin(o.Incoming(phi, header)); steps[i] != 0 {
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
