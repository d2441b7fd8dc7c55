package difftest

import (
	"fmt"
	"testing"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/interp"
	"github.com/weft/weft/internal/testing/irgen"
)

// Faults of aliasing lie in the shared passes, so many programs are checked in the interpreter and few on CPUs.
func TestPassesRespectAliasing(t *testing.T) {
	const programsPerSeed = 12
	for seed := *firstSeed * programsPerSeed; seed < (*firstSeed+*seeds)*programsPerSeed; seed++ {
		p, opts := irgen.GenerateAliasing(seed), compile.Optimized()
		opts.Target = wideMachine(seed).choice()
		if want := p.Reference(); want.Err != nil || want.Guessed {
			t.Fatalf("seed %d has no single outcome: %v\n%s", seed, want.Err, p.Text())
		}
		checkEachPass(t, Case{fmt.Sprint(seed), p, opts})
	}
}

// checkEachPass runs a program in the interpreter after each pass on IR.
func checkEachPass(t *testing.T, c Case) {
	c.Options.Trace = &compile.Trace{Verify: true}
	c.Options.Trace.After = func(pass string, f *ir.Func) {
		if f.Name() != "f" || t.Failed() {
			return
		}
		err := interp.Run(f, interp.Options{}, interp.Buffer(c.In), interp.Buffer(c.Out)).Refines(c.Reference())
		if err != nil {
			t.Errorf("seed %s, after %s: %v", c.Name, pass, err)
			keep(t, c)
		}
	}
	_, err := compile.Optimize(c.Module, c.Options)
	if err != nil {
		keep(t, c)
		t.Fatalf("seed %s: %v", c.Name, err)
	}
}

func TestRandomMemoryAccesses(t *testing.T) {
	onEachMachine(t, func(first uint64, opts compile.Options) []Case {
		cases := []Case{{fmt.Sprint(first, "-aliasing"), irgen.GenerateAliasing(first), opts}}
		for seed := first * loopsPerSeed; seed < (first+1)*loopsPerSeed; seed++ {
			p := irgen.GenerateExactLoop(seed)
			cases = append(cases, Case{fmt.Sprint(seed, "-free"), p, opts}, Case{fmt.Sprint(seed, "-forced"), p, forced(seed, opts)})
		}
		return cases
	})
}
