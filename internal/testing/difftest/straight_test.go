package difftest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/interp"
	"github.com/weft/weft/internal/testing/irgen"
)

// straightOptions has every other program vectorized wherever that is legal, and half of those without the loop
// vectorizer, which would take some of the work.
func straightOptions(seed uint64, opts compile.Options) compile.Options {
	opts.ForceStraight = seed%2 == 0
	if seed%4 == 0 {
		pack, _ := compile.PassNamed("slp-vectorize")
		opts.Passes, opts.Then = compile.ScalarPasses, []compile.Pass{pack}
	}
	return opts
}

func TestRandomStraightCode(t *testing.T) {
	const programsPerSeed = 3
	onEachMachine(t, func(first uint64, opts compile.Options) (cases []Case) {
		for seed := first * programsPerSeed; seed < (first+1)*programsPerSeed; seed++ {
			cases = append(cases, Case{fmt.Sprint(seed), irgen.GenerateStraight(seed), straightOptions(seed, opts)})
		}
		return cases
	})
}

func TestStraightCodeKeepsMeaning(t *testing.T) {
	const programsPerSeed = 12
	for seed := *firstSeed * programsPerSeed; seed < (*firstSeed+*seeds)*programsPerSeed; seed++ {
		p, opts := irgen.GenerateStraight(seed), straightOptions(seed, compile.Optimized())
		if p.Reference().Err != nil {
			t.Fatalf("seed %d: the reference: %v", seed, p.Reference().Err)
		}
		opts.Target, opts.Portable = wideMachine(seed/4).choice(), true
		opts.Trace = &compile.Trace{Verify: true, After: func(pass string, f *ir.Func) {
			if pass != "reroll" && pass != "loop-vectorize" && pass != "slp-vectorize" {
				return
			}
			err := interp.Run(f, interp.Options{}, interp.Buffer(p.In), interp.Buffer(p.Out)).Refines(p.Reference())
			if err != nil {
				t.Errorf("seed %d, after %s: %v", seed, pass, err)
				keep(t, Case{Name: fmt.Sprint(seed), Program: p})
			}
		}}
		if _, err := compile.Optimize(p.Module, opts); err != nil {
			keep(t, Case{Name: fmt.Sprint(seed), Program: p})
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
}

func TestRandomStraightCodeReachesEveryCapability(t *testing.T) {
	missing := []string{
		"adjacent stores", "carried values", "built from scalars", "from a reduction", "ordered reduction", "together with",
		"block to block", "alternating", "some lanes lack", "exchanged", "permuted", "partly gathered", "<3 x", "<5 x",
		"rerolled", "several iterations",
	}
	for seed := uint64(0); seed < 400 && len(missing) > 0; seed++ {
		opts := straightOptions(2*seed, compile.Optimized())
		opts.Target = wideMachine(seed / 2).choice()
		done := straightWork(t, irgen.GenerateStraight(seed), opts)
		missing = slices.DeleteFunc(missing, func(capability string) bool { return strings.Contains(done, capability) })
	}
	if len(missing) > 0 {
		t.Errorf("no code was vectorized with %q", missing)
	}
}

func straightWork(t *testing.T, p *irgen.Program, opts compile.Options) (done string) {
	explained, err := compile.Explain(p.Module, opts)
	if err != nil {
		t.Fatalf("%v\n%s", err, p.Text())
	}
	for _, loop := range explained[0].Loops {
		if loop.Vectorized && loop.Copies > 1 {
			done += "rerolled\n"
		}
	}
	for _, r := range explained[0].Straight {
		if r.Vectorized {
			done += fmt.Sprintln("from", r.Seed, r.Type, r.Notes)
		}
		if r.Vectorized && r.Iterations > 1 {
			done += "several iterations\n"
		}
	}
	return done
}
