package stretch

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
	"github.com/weft/weft/internal/ir/scev"
)

// hoistRanges replaces a bounds check in a counted inner loop by checks of its first and last index.
// The loop then has one exit, so its stores need no undoing, and vectors can run it to its end.
//
//	for j := range n {             check k < len(x) && k+n-1 < len(x)
//		check k+j < len(x)   =>    for j := range n {
//		sum += x[k+j]                  sum += x[k+j]
//	}                              }
func (l *Loop) hoistRanges() {
	for _, header := range l.headers() {
		if h := l.newHoister(header); h != nil && h.loop.Parent != nil && h.endsOnlyAtLatch() {
			h.hoistRanges()
		}
	}
}

func (h *hoister) endsOnlyAtLatch() bool {
	return h.loop.Latch != ir.NoBlock && !slices.ContainsFunc(h.loop.Exits(h.Func, nil), func(e analysis.Exit) bool {
		return (e.From == h.loop.Latch) == (e.To == h.Back())
	})
}

// bound is a check that an index, which is start + step*iteration, is below an invariant or at most that.
type bound struct {
	branch             ir.Value
	passes             bool
	pred               ir.Pred
	start, step, limit scev.Expr
}

func (h *hoister) hoistRanges() {
	var recurrences scev.Analysis
	recurrences.Enter(h.Func, &h.loops, h.loop)
	count, isCounted := recurrences.ExitCount(h.loop.Latch)
	if !isCounted || !count.Exact || count.Type().Bits() > 64 {
		return
	}
	var bounds []bound
	for _, b := range h.loop.Blocks {
		if c, ok := h.boundAt(b, &recurrences); ok && h.cfg.Dominates(b, h.loop.Latch) {
			bounds = append(bounds, c)
		}
	}
	for _, c := range bounds {
		var last, step, first, limit ir.Value
		expand := func(e scev.Expr) ir.Value { return scev.Expand(&h.Builder, e, ir.I64) }
		// With these in range the product cannot wrap. The indices then move one way, by less than the whole range,
		// and so all lie between the first and the last.
		h.checkAhead(func() ir.Value {
			last = h.Cast(ir.ZExt, ir.I64, count.Expand(&h.Builder))
			step, first, limit = expand(c.step), expand(c.start), expand(c.limit)
			return h.CmpInt(ir.ULT, h.Apply(ir.Or, last, h.Apply(ir.Abs, step)), 1<<31)
		})
		h.checkAhead(func() ir.Value { return h.CmpInt(ir.SGE, limit, 0) })
		h.checkAhead(func() ir.Value { return h.Cmp(c.pred, first, limit) })
		h.checkAhead(func() ir.Value {
			return h.Cmp(c.pred, h.Apply(ir.Add, first, h.Apply(ir.Mul, last, step)), limit)
		})
		h.SetArg(c.branch, 0, h.Bool(c.passes))
	}
}

func (h *hoister) boundAt(b ir.Block, recurrences *scev.Analysis) (c bound, ok bool) {
	cond, passes, isCheck := h.checkAt(b)
	if !isCheck || h.Op(cond) != ir.ICmp || h.Type(h.Arg(cond, 0)) != ir.I64 {
		return c, false
	}
	index, limit := h.Args2(cond)
	c = bound{branch: h.Terminator(b), passes: passes, pred: h.At(cond).Pred()}
	if !passes {
		c.pred = c.pred.Not()
	}
	if c.pred == ir.UGT || c.pred == ir.UGE {
		c.pred, index, limit = c.pred.Swapped(), limit, index
	}
	var isAffine, limitIsAffine bool
	var limitStep scev.Expr
	c.start, c.step, isAffine = recurrences.Recurrence(index)
	c.limit, limitStep, limitIsAffine = recurrences.Recurrence(limit)
	isBelow := c.pred == ir.ULT || c.pred == ir.ULE
	return c, isBelow && isAffine && limitIsAffine && limitStep.Equal(scev.Constant(ir.I64, 0))
}
