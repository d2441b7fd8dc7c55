package difftest

import (
	"fmt"
	"testing"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/interp"
	"github.com/weft/weft/internal/testing/irgen"
)

func TestRemovedChecksWereImplied(t *testing.T) {
	checkOnePass(t, "remove-checks", irgen.GenerateChecks)
}

func TestMergedAccessesMoveTheSameBytes(t *testing.T) {
	checkOnePass(t, "merge-accesses", irgen.GeneratePieces)
}

// checkOnePass runs a pass on simplified programs, and compares the results in the interpreter.
func checkOnePass(t *testing.T, name string, generate func(seed uint64) *irgen.Program) {
	const programsPerSeed = 12
	opts := compile.Options{Target: machines[0].choice()}
	for _, name := range []string{"promote-slots", "simplify", name} {
		pass, _ := compile.PassNamed(name)
		opts.Then = append(opts.Then, pass)
	}
	programs, shrunk := 0, 0
	for seed := *firstSeed * programsPerSeed; seed < (*firstSeed+*seeds)*programsPerSeed; seed++ {
		p, sizes := generate(seed), map[string]int{}
		opts.Trace = &compile.Trace{Verify: true, After: func(pass string, f *ir.Func) { sizes[pass] = sizeOf(f) }}
		bodies, err := compile.Optimize(p.Module, opts)
		if err == nil {
			got := interp.Run(bodies[p.Func.Global.ID], interp.Options{}, interp.Buffer(p.In), interp.Buffer(p.Out))
			err = got.Refines(p.Reference())
		}
		if err != nil || p.Reference().Err != nil {
			keep(t, Case{Name: fmt.Sprint(seed), Program: p})
			t.Fatalf("seed %d: %v; the reference: %v", seed, err, p.Reference().Err)
		}
		programs++
		if sizes[name] < sizes["simplify"] {
			shrunk++
		}
	}
	if shrunk < programs/4 {
		t.Errorf("%s found work in only %d of %d programs", name, shrunk, programs)
	}
}

func sizeOf(f *ir.Func) (size int) {
	for _, b := range f.Blocks {
		size += len(b.Insts)
	}
	return size
}
