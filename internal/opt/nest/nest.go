// Package nest reorders and tiles nests of loops.
//
//	for i := range m {                      for each strip of 64 columns j {
//		for j := range n {                      copy b[:, j:j+64] to the panel
//			sum := 0                            for each 6 rows i {
//			for k := range l {                      sums := 6 x 4 vectors of zeros
//				sum += a[i,k] * b[k,j]   =>         for k := range l {
//			}                                           sums += a[i:i+6, k] * panel[k]
//			c[i,j] = sum                            }
//		}                                           c[i:i+6, j:j+64] = sums
//	}                                       }}
//
// There is one transformation. An axis (axis.go) is a loop, or several with the same count, whose iterations are
// independent. Taking one or two axes out of a nest leaves its cell (cell.go): all that it does for one point of
// them. Cells may run in any order and side by side, and each keeps its own order of operations, so every result
// is that of the plain nest. Taking a loop out of another interchanges them, and taking out several fuses them.
//
// A tile (tile.go) runs the cells of some rows and columns in step, with neighbouring columns in the lanes of vectors.
// Where a sum may be reordered, the lanes may hold its terms instead (terms.go). The sweep (sweep.go) covers the axes
// with tiles, in blocks that fit the caches (blocks.go), and copies operands to a panel on the way (pack.go).
// The choice (choose.go) has the estimator compile tiles of several shapes, and compares them with the plain nest.
//
// The plain nest stays, and runs if it is small or if a condition of its description fails (check.go).
package nest

import (
	"errors"
	"slices"

	"github.com/weft/weft/internal/cost/region"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/affine"
	"github.com/weft/weft/internal/ir/analysis"
	"github.com/weft/weft/internal/ir/scev"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/opt/vectorize"
)

// maxNests bounds those that are tiled in one function, which is analyzed anew after each.
const maxNests = 32

// Options steer the tiler.
type Options struct {
	// Options are those of the loop vectorizer. A forced width or interleave count leaves all nests to it.
	vectorize.Options
	// Always tiles each nest that can be, whatever its price and its size. It lets tests reach all of the code.
	Always bool
	// Reserved are blocks that another pass will come back to. Their loops stay as they are.
	Reserved []ir.Block
	// Pauses, if it is not nil, makes a long nest run in pieces.
	Pauses Pauses
}

// Tiler tiles the nests of one function at a time, and keeps its memory for the next.
type Tiler struct {
	f      *ir.Func
	target mach.Target
	opts   Options

	cfg       analysis.CFG
	loops     analysis.Loops
	aliases   analysis.Aliases
	plans     map[ir.Block][]*plan // by the header of their nest
	obstacles map[ir.Block]string  // why a nest stays plain, by its header
	tiled     map[ir.Block]bool    // the blocks of the plain forms of tiled nests
	scev      scev.Analysis

	pricer region.Pricer
	rival  vectorize.Vectorizer

	firstAdded, endOfAdded ir.Block
	reports                []vectorize.LoopReport
}

// Reset forgets the last function.
func (t *Tiler) Reset() {
	t.firstAdded, t.endOfAdded, t.reports, t.obstacles, t.tiled = 0, 0, nil, nil, nil
}

// Changed reports whether Run has changed the function, which then needs the optimizer's clean-up.
func (t *Tiler) Changed() bool { return t.endOfAdded > t.firstAdded }

// Run tiles the nests of f, which has no Copy. The loops that it adds are marked as vectorized.
func (t *Tiler) Run(f *ir.Func, target mach.Target, opts Options) {
	t.Reset()
	info := target.Info()
	isForced := opts.Width != 0 || opts.Interleave != 0
	isForbidden := f.Sig.Attrs&(ir.OptNone|ir.OptSize|ir.StrictFP) != 0
	if isForced || isForbidden || info.VectorBits == 0 || info.ThreadsAreLanes {
		return
	}
	t.f, t.target, t.opts = f, target, opts
	t.obstacles, t.tiled, t.firstAdded = map[ir.Block]string{}, map[ir.Block]bool{}, ir.Block(len(f.Blocks))
	t.analyze()
	for range maxNests {
		best := t.next()
		if best == nil {
			break
		}
		report := best.report()
		report.FirstBlock = best.commit()
		report.EndBlock = report.FirstBlock + 1
		t.reports = append(t.reports, report)
		f.Sweep()
		t.analyze()
	}
	if opts.Pauses == nil {
		t.splitAtPivots()
	}
	t.endOfAdded = ir.Block(len(f.Blocks))
}

func (t *Tiler) analyze() {
	t.cfg.Compute(t.f)
	t.loops.Compute(t.f, &t.cfg)
	t.aliases.Compute(t.f)
	t.plans = map[ir.Block][]*plan{}
}

// next returns how to tile the first nest that gains by it, or nil.
func (t *Tiler) next() *tiling {
	for i := range t.loops.All {
		root := &t.loops.All[i]
		if t.opts.Pauses != nil && (i > 0 || len(t.reports) > 0) {
			break
		}
		plans := t.plansFor(root)
		if len(plans) == 0 || t.hasBetterInside(root, plans[0]) {
			continue
		}
		if best := t.choose(plans); best != nil {
			for _, b := range root.Blocks {
				t.tiled[b] = true
			}
			return best
		}
		t.obstacles[root.Header] = "tiles would be no faster"
	}
	return nil
}

// hasBetterInside reports whether a nest within another would use its loads more often, as the product in a batch of
// products does.
func (t *Tiler) hasBetterInside(root *analysis.Loop, p *plan) bool {
	if p.reuse == packedReuse {
		return false
	}
	return slices.ContainsFunc(root.Blocks[1:], func(b ir.Block) bool {
		if !t.loops.IsHeader(b) {
			return false
		}
		inner := t.plansFor(t.loops.Of(b))
		return len(inner) > 0 && inner[0].reuse > p.reuse
	})
}

// plansFor returns the most promising plans for the nest of a loop.
func (t *Tiler) plansFor(root *analysis.Loop) []*plan {
	if root.Innermost || t.obstacles[root.Header] != "" || t.tiled[root.Header] {
		return nil
	}
	plans, known := t.plans[root.Header]
	if !known {
		var err error
		if plans, err = t.findPlans(root); err != nil {
			t.obstacles[root.Header] = err.Error()
		}
		t.plans[root.Header] = plans
	}
	return plans
}

func (t *Tiler) findPlans(root *analysis.Loop) ([]*plan, error) {
	if !affine.IsPlain(t.f, root) || !t.isFree(root) {
		return nil, nil // the loop vectorizer names these obstacles
	}
	uses, ok := t.usesAfter(root)
	if !ok {
		return nil, errors.New("its values are used after a failed check too")
	}
	fn := affine.Function{Func: t.f, CFG: &t.cfg, Loops: &t.loops, Aliases: &t.aliases}
	described, err := affine.Lift(fn, root, valuesOf(t.f, uses))
	if err != nil {
		return nil, err
	}
	plans := (&subject{Nest: described, tiler: t, source: root, uses: uses}).plans()
	if len(plans) == 0 {
		return nil, errors.New("no order that its dependences allow would gain")
	}
	return plans, nil
}

// isFree reports whether a nest has one way in, and no metadata that says how to vectorize a loop of it.
func (t *Tiler) isFree(root *analysis.Loop) bool {
	f := t.f
	if root.Entering == ir.NoBlock || root.Latch == ir.NoBlock || f.Op(f.Terminator(root.Latch)) != ir.CondBr {
		return false
	}
	isDirected := func(b ir.Block) bool {
		hint := f.Blocks[b].Hint
		hasShape := hint.Width != 0 || hint.Interleave != 0
		return hint.IsVectorized || hint.Disable || hasShape || slices.Contains(t.opts.Reserved, b)
	}
	return f.Op(f.Terminator(root.Entering)).IsOneOf(ir.Br, ir.CondBr) && !slices.ContainsFunc(root.Blocks, isDirected)
}

// Explain merges the reports on tiled nests into those that the loop vectorizer has since made of the function.
func (t *Tiler) Explain(reports []vectorize.LoopReport) []vectorize.LoopReport {
	isAdded := func(r vectorize.LoopReport) bool { return r.Header >= t.firstAdded && r.Header < t.endOfAdded }
	reports = slices.DeleteFunc(reports, isAdded)
	for i, r := range reports {
		if why := t.obstacles[r.Header]; why != "" && r.Reason == vectorize.DeepNest {
			reports[i].Notes = append(r.Notes, "it is not tiled: "+why)
		}
		if t.tiled[r.Header] && !r.Vectorized {
			reports[i] = vectorize.LoopReport{Header: r.Header, Pos: r.Pos, Depth: r.Depth, Shape: r.Shape}
			reports[i].Reason, reports[i].Places = vectorize.InsideTiles, r.Places
		}
	}
	for _, tiled := range t.reports {
		isPlainForm := func(r vectorize.LoopReport) bool { return r.Header == tiled.Header }
		if i := slices.IndexFunc(reports, isPlainForm); i >= 0 {
			tiled.Places = reports[i].Places
			reports[i] = tiled
		} else if t.opts.Explain {
			reports = append(reports, tiled)
		}
	}
	return reports
}
