package difftest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/interp"
	"github.com/weft/weft/internal/testing/irgen"
)

// tiled returns options that tile most nests whatever that gains, and leave the choice free for the others.
func tiled(seed uint64, opts compile.Options) compile.Options {
	opts.AlwaysTile = seed%8 != 0
	return opts
}

func TestRandomNests(t *testing.T) {
	onEachMachine(t, func(seed uint64, opts compile.Options) []Case {
		return []Case{{fmt.Sprint(seed), irgen.GenerateNest(seed), tiled(seed, opts)}}
	})
}

// The interpreter faults on any byte outside a buffer, and knows poison.
func TestTilesKeepMeaning(t *testing.T) {
	for seed := *firstSeed * loopsPerSeed; seed < (*firstSeed+*seeds)*loopsPerSeed; seed++ {
		p, opts := irgen.GenerateNest(seed), tiled(seed, compile.Optimized())
		opts.Target = wideMachine(seed).choice()
		opts.Trace = &compile.Trace{Verify: true}
		opts.Trace.After = func(pass string, f *ir.Func) {
			if pass != "tile-nests" {
				return
			}
			outcome := interp.Run(f, interp.Options{}, interp.Buffer(p.In), interp.Buffer(p.Out))
			if err := outcome.Refines(p.Reference()); err != nil {
				t.Errorf("seed %d: %v", seed, err)
				keep(t, Case{Name: fmt.Sprint(seed), Program: p})
			}
		}
		if _, err := compile.Optimize(p.Module, opts); err != nil {
			t.Errorf("seed %d: %v", seed, err)
		}
	}
}

// The random nests prove nothing of a capability that none of them reaches.
func TestRandomNestsReachEveryCapability(t *testing.T) {
	missing := map[string]bool{"fused loops": true, "packed": true, "transposed": true, "in the lanes": true,
		"in blocks of": true, "arrays overlap": true, "a triangle": true, "row by row": true}
	for seed := uint64(0); len(missing) > 0 && seed < 500; seed++ {
		opts := compile.Optimized()
		opts.Target, opts.AlwaysTile = wideMachine(seed).choice(), true
		notes := notesOn(t, irgen.GenerateNest(seed), opts)
		for capability := range missing {
			if strings.Contains(notes, capability) {
				delete(missing, capability)
			}
		}
	}
	for capability := range missing {
		t.Errorf("no nest was tiled with %q", capability)
	}
}
