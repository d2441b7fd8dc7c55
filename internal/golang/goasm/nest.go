package goasm

import (
	"errors"
	"math"
	"slices"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/ir"
	tiler "github.com/weft/weft/internal/opt/nest"
	"github.com/weft/weft/internal/opt/vectorize"
)

// CompileNest compiles a whole nest of package stretch, for the tiers on which it is tiled and faster than on the
// one before. The options must have its Pauses.
func CompileNest(code *ir.Func, opts Options) (*Loop, error) {
	l := new(Loop)
	opts.AlwaysTile = opts.Everywhere
	for i := range arches {
		a := &arches[i]
		module, most := a.withGoArithmetic(code.Module), math.Inf(1)
		for _, t := range a.loopTiers {
			report, body, err := a.tryTiles(module, t, most, opts.Options)
			if _, isRefused := errors.AsType[*ir.Error](err); err != nil && !isRefused {
				return nil, err
			}
			if body == nil {
				continue
			}
			l.Report, l.versions[i] = report, append(l.versions[i], version{t, body})
			if !opts.Everywhere {
				most = tiler.CyclesOf(report) / beatsLower
			}
		}
	}
	return l, nil
}

// tryTiles returns the body for a tier if the nest is tiled there, in no more than some cycles for an element.
func (a *arch) tryTiles(m *ir.Module, t tier, most float64, opts compile.Options) (vectorize.LoopReport, *body, error) {
	explained, err := compile.Explain(m, a.options(t, opts))
	if err != nil {
		return vectorize.LoopReport{}, nil, err
	}
	reports := explained[0].Loops
	i := slices.IndexFunc(reports, func(r vectorize.LoopReport) bool { return r.Reason == vectorize.Tiled })
	if i < 0 || tiler.CyclesOf(reports[i]) > most {
		return vectorize.LoopReport{}, nil, nil
	}
	bodies, err := a.compile(m, t, opts)
	return reports[i], bodies[explained[0].Func.Name()], err
}
