package analysis

import (
	"fmt"
	"slices"

	"github.com/weft/weft/internal/ir"
)

// Stale is the panic of a Check. It is a fault of the pass that kept the analysis.
type Stale string

func stale(format string, args ...any) {
	panic(Stale("a cached analysis is stale: " + fmt.Sprintf(format, args...)))
}

// Check panics unless c is what Compute would now give.
func (c *CFG) Check(f *ir.Func) {
	var fresh CFG
	fresh.Compute(f)
	if !slices.Equal(c.Order, fresh.Order) {
		stale("the order of the blocks is %d, and not %d", fresh.Order, c.Order)
	}
	for _, b := range fresh.Order {
		if c.Idom(b) != fresh.Idom(b) {
			stale("b%d is dominated by b%d, and not by b%d", b, fresh.Idom(b), c.Idom(b))
		}
	}
}

func freshLoops(f *ir.Func) *Loops {
	var cfg CFG
	var loops Loops
	cfg.Compute(f)
	loops.Compute(f, &cfg)
	return &loops
}

// Check panics unless ls is what Compute would now give.
func (ls *Loops) Check(f *ir.Func) {
	fresh := freshLoops(f)
	if len(ls.All) != len(fresh.All) {
		stale("there are %d loops, and not %d", len(fresh.All), len(ls.All))
	}
	for i := range ls.All {
		ls.All[i].checkAgainst(fresh)
	}
}

// Check panics unless the loop still has the same blocks, back edges and way in. The rest of f may have changed.
func (l *Loop) Check(f *ir.Func) { l.checkAgainst(freshLoops(f)) }

func (l *Loop) checkAgainst(fresh *Loops) {
	if !fresh.IsHeader(l.Header) {
		stale("b%d heads no loop", l.Header)
	}
	now := fresh.Of(l.Header)
	if !sameBlocks(l.Blocks, now.Blocks) {
		stale("the loop at b%d has the blocks %d, and not %d", l.Header, now.Blocks, l.Blocks)
	}
	if !sameBlocks(l.Latches, now.Latches) {
		stale("the loop at b%d has the latches %d, and not %d", l.Header, now.Latches, l.Latches)
	}
	if l.Entering != now.Entering {
		stale("the loop at b%d is entered from b%d, and not from b%d", l.Header, now.Entering, l.Entering)
	}
}

func sameBlocks(a, b []ir.Block) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

// Check panics if an object now escapes that a says does not. The opposite only costs an optimization.
func (a *Aliases) Check() {
	var fresh Aliases
	fresh.Compute(a.f)
	for v, escapes := range fresh.escapes {
		if escapes && !a.Escapes(ir.Value(v)) {
			stale("v%d escapes", v)
		}
	}
}
