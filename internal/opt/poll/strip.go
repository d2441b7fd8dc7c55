package poll

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// counter is the test at the end of a loop: the loop goes on while next, which is phi + step, compares with end by
// pred.
type counter struct {
	latch          ir.Block
	phi, next, end ir.Value
	step           int64
	pred           ir.Pred
	trips          int64 // of a full strip
}

// deservesStrips reports whether a poll in each iteration would be felt, and the loop is likely to run to its end.
// A strip is paid for ahead, so a search that leaves it early would pause far more often than it needs to.
func deservesStrips(f *ir.Func, loop *analysis.Loop) bool {
	const smallLoop = 100 // instructions, beside which one more counts
	if !loop.Innermost || loop.Latch == ir.NoBlock || loop.Entering == ir.NoBlock {
		return false
	}
	size, hasVectors := 0, false
	for _, b := range loop.Blocks {
		for _, v := range f.Blocks[b].Insts {
			if f.Op(v).IsOneOf(ir.Call, ir.Invoke) && (f.Callee(v) == nil || !f.Callee(v).IsIntrinsic()) {
				return false
			}
			size, hasVectors = size+1, hasVectors || f.Type(v).IsVector()
		}
	}
	standsBehindVectors := f.Blocks[loop.Latch].Hint.IsVectorized && !hasVectors
	isLikely := func(e analysis.Exit) bool { return e.From != loop.Latch && !isFailedCheck(f, e) }
	return (hasVectors || size <= smallLoop) && !standsBehindVectors && !slices.ContainsFunc(loop.Exits(f, nil), isLikely)
}

func isFailedCheck(f *ir.Func, e analysis.Exit) bool {
	const seldom = ir.Certain / 1000
	branch := f.At(f.Terminator(e.From))
	if branch.Op != ir.CondBr {
		return false
	}
	chance := branch.Chance()
	if e.Index == 1 {
		chance = chance.Not()
	}
	return chance != 0 && chance < seldom
}

// findCounter returns the test of a loop whose iterations take some work, or nil if it has no such form.
func findCounter(f *ir.Func, loop *analysis.Loop, work int64) *counter {
	branch := f.Terminator(loop.Latch)
	canBeEntered := f.Op(f.Terminator(loop.Entering)).IsOneOf(ir.Br, ir.CondBr, ir.Switch)
	if !canBeEntered || f.Op(branch) != ir.CondBr || f.Op(f.Arg(branch, 0)) != ir.ICmp {
		return nil
	}
	test := f.Arg(branch, 0)
	c := &counter{latch: loop.Latch, next: f.Arg(test, 0), end: f.Arg(test, 1), pred: f.At(test).Pred()}
	c.trips = Budget / work
	if f.Succ(loop.Latch, 0) != loop.Header {
		c.pred = c.pred.Not()
	}
	if loop.Defines(f, c.end) {
		c.next, c.end, c.pred = c.end, c.next, c.pred.Swapped()
	}
	leavesAtLatch := !loop.Contains(f.Succ(loop.Latch, 0)) || !loop.Contains(f.Succ(loop.Latch, 1))
	if !leavesAtLatch || loop.Defines(f, c.end) || !f.Op(c.next).IsOneOf(ir.Add, ir.PtrAdd) {
		return nil
	}
	c.phi = f.Arg(c.next, 0)
	isPhi := f.Op(c.phi) == ir.Phi && f.At(c.phi).Block == loop.Header && f.Incoming(c.phi, loop.Latch) == c.next
	if !isPhi || !c.findStep(f) {
		return nil
	}
	return c
}

// findStep reports whether the counter moves toward its end by a constant, and cannot come round within a strip.
func (c *counter) findStep(f *ir.Func) bool {
	const mostStep = 1 << 16 // and so a strip, which has under 2^15 iterations, spans less than 2^31
	step, isConstant := f.Sint(f.Arg(c.next, 1))
	scale := uint64(1)
	if f.Op(c.next) == ir.PtrAdd {
		scale = f.At(c.next).Aux
	}
	bits := f.Type(c.phi).Bits()
	if !isConstant || bits != 32 && bits != 64 || step < -mostStep || step > mostStep || scale > mostStep {
		return false
	}
	c.step = step * int64(scale)
	towardEnd := c.step > 0 && c.pred&ir.IfLess != 0 || c.step < 0 && c.pred&ir.IfGreater != 0
	return towardEnd && max(c.step, -c.step) <= mostStep
}

// pollInStrips puts a second loop around a counted one, which is left with as many instructions as it had.
//
//	                            do {
//	do {                            n := min(end - i, most)
//		body                        poll(n * work)
//	} while ++i < end     =>        stop := i + n
//	                                do { body } while ++i != stop
//	                            } while i < end
//
// A strip goes on only where the old test would have, and when it ends that test decides.
func (in *inserter) pollInStrips(s site) {
	c, header := s.counter, s.block
	branch := in.Terminator(c.latch)
	in.Pos = in.At(branch).Pos
	wayOut := slices.IndexFunc(in.Blocks[c.latch].Succs, func(e ir.Edge) bool { return e.Block != header })
	wayIn := slices.IndexFunc(in.Blocks[header].Preds, func(e ir.Edge) bool { return e.Block != c.latch })
	entering := in.Blocks[header].Preds[wayIn]
	start, finish := in.SplitEdge(entering.Block, int(entering.Index)), in.SplitEdge(c.latch, wayOut)

	in.Block = finish
	again := in.Terminator(finish)
	in.Redefine(again, ir.CondBr, in.Cmp(c.pred.Not(), c.next, c.end))
	in.At(again).Aux = uint64(ir.Certain - ir.Certain/16)
	in.AddEdge(finish, start)
	for _, phi := range in.Phis(header) {
		in.SetArg(phi, wayIn, in.NewPhi(start, in.Type(phi), in.Arg(phi, wayIn), in.Incoming(phi, c.latch)))
	}

	var stop ir.Value
	in.insertBefore(in.Terminator(start), func() {
		first := in.Arg(c.phi, wayIn)
		trips := in.tripsOfStrip(c, first)
		in.poll(in.ApplyInt(ir.Mul, in.Cast(ir.ZExt, ir.I64, trips), s.work))
		stop = in.advance(first, in.ApplyInt(ir.Mul, trips, c.step))
	})
	in.Block = c.latch
	goesOn := ir.NE
	if wayOut == 0 {
		goesOn = ir.EQ
	}
	in.SetArg(branch, 0, in.Cmp(goesOn, c.next, stop))
}

// tripsOfStrip returns how many iterations may run from some value of the counter on, before the old test could fail.
func (in *inserter) tripsOfStrip(c *counter, first ir.Value) ir.Value {
	t, size := in.Type(first).AsInt(), max(c.step, -c.step)
	from, to := in.Cast(ir.PtrToInt, t, first), in.Cast(ir.PtrToInt, t, c.end)
	if c.step < 0 {
		from, to = to, from
	}
	// The test holds for each later value that is at most this far on.
	reach := in.Apply(ir.Sub, to, from)
	if c.pred&ir.IfEqual == 0 {
		reach = in.ApplyInt(ir.Add, reach, -1)
	}
	if c.pred != ir.NE { // the first iteration runs untested, so the counter may start beyond its end
		reach = in.Select(in.Cmp(c.pred, first, c.end), reach, in.Zero(t))
	}
	reach = in.ApplyInt(ir.UMin, reach, c.trips*size-1)
	switch {
	case !ir.IsPow2(size):
		reach = in.ApplyInt(ir.UDiv, reach, size)
	case size > 1:
		reach = in.ApplyInt(ir.LShr, reach, int64(ir.Log2(size)))
	}
	return in.ApplyInt(ir.Add, reach, 1)
}

// advance adds to an integer, or some bytes to a pointer.
func (in *inserter) advance(x, by ir.Value) ir.Value {
	if in.Type(x).IsPtr() {
		return in.PtrAdd(x, by, 1, 0)
	}
	return in.Apply(ir.Add, x, by)
}
