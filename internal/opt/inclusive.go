package opt

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
	"github.com/weft/weft/internal/ir/peephole"
)

// CountInclusiveRanges gives a plain counter to each loop over first..=last as rustc writes it. Its counter must not
// pass the last number, so it steps by a condition. It reports whether there was such a loop.
//
//	do {                                        do {
//		body(k)                                     body(k)
//		more := k < last                  =>        more := k < last
//		k += more                                   k++
//	} while more && k <= last                   } while more
//
// The loop goes on only if k was below the last. Then it has stepped by one, without wrapping, and not past the last.
func (o *Optimizer) CountInclusiveRanges() (changed bool) {
	o.analyze()
	for i := range o.loops.All {
		loop := &o.loops.All[i]
		if loop.Latch == ir.NoBlock || o.Op(o.Terminator(loop.Latch)) != ir.CondBr {
			continue
		}
		for _, phi := range o.Phis(loop.Header) {
			counts := o.countRange(loop, phi)
			changed = changed || counts
		}
	}
	if changed {
		o.Sweep()
	}
	return changed
}

// test is a comparison of two integers, as it holds.
type test struct {
	pred ir.Pred
	x, y ir.Value
}

// testOf returns what holds if a condition has some outcome, with a given value on the left if it is on either side.
func (o *Optimizer) testOf(cond ir.Value, outcome bool, left ir.Value) test {
	if o.Op(cond) != ir.ICmp {
		return test{}
	}
	t := test{o.At(cond).Pred(), o.Arg(cond, 0), o.Arg(cond, 1)}
	if !outcome {
		t.pred = t.pred.Not()
	}
	if t.y == left {
		return test{t.pred.Swapped(), t.y, t.x}
	}
	return t
}

// steppingTest returns under which test next is one more or one less than a counter, and else the same.
func (o *Optimizer) steppingTest(counter, next ir.Value) (t test, step int64) {
	op, args := o.Op(next), o.Args(next)
	switch {
	case op == ir.Select && args[2] == counter:
		return o.testOf(args[0], true, counter), o.constantStep(counter, args[1])
	case op == ir.Select && args[1] == counter:
		return o.testOf(args[0], false, counter), o.constantStep(counter, args[2])
	case op != ir.Add || !slices.Contains(args, counter):
		return test{}, 0
	}
	switch by := args[1-slices.Index(args, counter)]; o.Op(by) {
	case ir.ZExt:
		return o.testOf(o.Arg(by, 0), true, counter), 1
	case ir.SExt:
		return o.testOf(o.Arg(by, 0), true, counter), -1
	}
	return test{}, 0
}

// countRange rewrites a phi of a loop's header if it is such a counter.
func (o *Optimizer) countRange(loop *analysis.Loop, phi ir.Value) bool {
	next, branch := o.Incoming(phi, loop.Latch), o.Terminator(loop.Latch)
	steps, step := o.steppingTest(phi, next)
	isStrict := step == 1 && steps.pred.Unsigned() == ir.ULT || step == -1 && steps.pred.Unsigned() == ir.UGT
	if steps.x != phi || !isStrict {
		return false
	}
	goesOnIf := o.Succ(loop.Latch, 0) == loop.Header
	first, second := peephole.BothNeeded(o.Func, o.Arg(branch, 0), goesOnIf)
	if o.testOf(first, goesOnIf, phi) != steps {
		first, second = second, first
	}
	isWithin := test{steps.pred | ir.IfEqual, next, steps.y}
	if o.testOf(first, goesOnIf, phi) != steps || o.testOf(second, goesOnIf, next) != isWithin {
		return false
	}
	var flags ir.Flags
	if steps.pred.IsSigned() {
		flags = ir.NSW
	} else if step > 0 {
		flags = ir.NUW
	}
	o.Pos = o.At(next).Pos
	stepped := o.folding(loop.Latch).ApplyFlags(ir.Add, flags, phi, o.Int(o.Type(phi), step))
	o.SetArg(phi, slices.IndexFunc(o.Blocks[loop.Header].Preds, func(e ir.Edge) bool { return e.Block == loop.Latch }), stepped)
	o.SetArg(branch, 0, first)
	return true
}
