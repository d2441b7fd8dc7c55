package gokernel

import (
	"fmt"
	"go/types"
	"math"
	"slices"

	"github.com/weft/weft/internal/golang/goasm"
	"github.com/weft/weft/internal/golang/gofront"
	"github.com/weft/weft/internal/golang/gosource"
	"github.com/weft/weft/internal/opt/vectorize"
)

// compile makes the code of an instance. Where the inner loop of a nest is the better one to vectorize, it has its own
// hook. The outer one can then serve the short rows that this hook leaves to Go, as of a filter with few taps.
func (in *Instance) compile(opts goasm.Options) (err error) {
	const worthwhile = 10 // times as fast, which gathers are not
	if in.Pauses != nil {
		opts.Pauses = in.Pauses
		in.compiled, err = goasm.CompileNest(in.Code, opts)
		return err
	}
	in.compiled, err = goasm.CompileLoop(in.Code, opts)
	if err != nil || in.compiled.Outermost != vectorize.InnerLoopsAreBetter || !in.translated.KeepToShortRows() {
		return err
	}
	short, err := goasm.CompileLoop(in.Code, opts)
	if err == nil && short.Gains() && short.Report.Speedup >= worthwhile {
		in.compiled, in.forShortRows = short, true
	}
	return err
}

// gaining returns the instances of a loop that have code.
func (l *Loop) gaining() []*Instance {
	return slices.DeleteFunc(slices.Clone(l.Instances), func(in *Instance) bool { return !in.compiled.Gains() })
}

// chooseHooks names the loops that get one. Outer loops come before inner ones.
func (p *Package) chooseHooks(everywhere bool) {
	taken := map[string]bool{}
	for _, l := range p.withWholes() {
		if len(l.gaining()) == 0 || !everywhere && !l.isWhole && !p.isBestPlace(l) {
			continue
		}
		stem, kind := "weft"+l.Function.Title(), "Loop"
		if l.isWhole {
			kind = "Nest"
		}
		l.name = fmt.Sprint(stem, kind, l.Ordinal)
		for n := 2; taken[l.name]; n++ {
			l.name = fmt.Sprint(stem, n, kind, l.Ordinal)
		}
		taken[l.name] = true
		if !everywhere {
			l.least = l.leastIterations()
		}
	}
}

// isBestPlace reports whether, within its nest, a loop that gains should have a hook.
func (p *Package) isBestPlace(l *Loop) bool {
	if l.isTooShort() || p.isInnerSearch(l) {
		return false
	}
	if l.Parent != nil {
		parent := p.Loops[l.Parent.Number]
		if l.FixedCount > 0 && p.runsInAssembly(parent) || parent.servesAllRows() {
			return false
		}
	}
	// If the gain is that of an inner loop, a hook there knows its length. That is worth a call for each row.
	isOwnGain := l.gaining()[0].compiled.Report.Depth == 1
	return isOwnGain || !slices.ContainsFunc(p.Loops, func(inner *Loop) bool {
		return l.Runs(inner.Loop) && inner.FixedCount == 0 && len(inner.gaining()) > 0
	})
}

// isInnerSearch reports whether a loop is a search within another loop, as in a merge or a tokenizer. That tends to
// end at once, and then even counting its iterations would show.
func (p *Package) isInnerSearch(l *Loop) bool {
	runs := func(outer *Loop) bool { return outer.Runs(l.Loop) }
	return l.Searches && (l.Parent != nil || !l.Function.IsKernel && slices.ContainsFunc(p.Loops, runs))
}

func (l *Loop) isTooShort() bool { return l.FixedCount > 0 && l.FixedCount < l.leastIterations() }

// servesAllRows reports whether a loop has a hook, and runs its inner loops in each lane of its vectors.
func (l *Loop) servesAllRows() bool {
	return l.name != "" && l.gaining()[0].compiled.Report.Depth == 1 && !l.gaining()[0].forShortRows
}

// What it takes to call the assembly and to get through the code around a vector loop, and what summing the lanes of
// a float adds to that, in the units of stretch.Loop.Work. A short loop overlaps with the code around it, so it is its
// instructions that count, and not their latency.
const (
	callWork     = 130
	floatSumWork = 90
	// Each variable beyond the usual ones is stored, loaded and often checked.
	variableWork, usualVariables = 12, 4
)

// leastIterations returns the fewest that repay a call.
func (l *Loop) leastIterations() int {
	const most, modest = 256, 4
	if l.isWhole {
		return leastForTiles
	}
	overhead, least := float64(callWork+variableWork*max(0, len(l.state)-usualVariables)), 1
	if slices.ContainsFunc(l.state, isFloatResult) {
		overhead += floatSumWork
	}
	for _, in := range l.gaining() {
		// A short run is mostly tail, and gets only part of the speedup.
		report := in.compiled.Report
		saved := float64(in.translated.Work()) * (1 - 1/math.Sqrt(report.Speedup))
		own := int(math.Ceil(overhead / saved))
		switch {
		case report.Depth > 1:
		case report.ExitsOnData: // half a vector is left to the scalar loop
			own += report.Width / 2
		case report.Speedup < modest: // the vectorizer's own checks take long to repay
			own += report.Least
		default: // a vector that is mostly masked off costs as much as a full one
			own = max(own, report.Least, report.Width/3)
		}
		least = max(least, own)
	}
	return min(least, most)
}

func isFloatResult(v gofront.Variable) bool {
	return v.Changes && gosource.MayBe(types.IsFloat, v.Object.Type())
}
