package difftest

import (
	"fmt"
	"testing"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/testing/irgen"
	"github.com/weft/weft/internal/testing/oracle"
)

// Attributes that change the frame or the registers in use leave the results as they are.
func TestRandomProgramsWithRequests(t *testing.T) {
	onEachMachine(t, func(seed uint64, opts compile.Options) []Case {
		p := irgen.Generate(seed, irgen.Options{Control: true, Calls: true, Lanes: []int{0, 0, 4}, Size: 20, Live: 20})
		p.Func.Protector = ir.ProtectAlways
		p.Func.Options = map[string]string{"stackrealign": ""}
		switch opts.Target.Triple {
		case oracle.X86.Triple:
			p.Func.Features = "+reserve-r12,+reserve-r15"
		case oracle.AArch64.Triple:
			p.Func.Features = "+reserve-x9,+reserve-x15,+reserve-x20,+reserve-x28"
			p.Func.Options["branch-target-enforcement"], p.Func.Options["sign-return-address"] = "", "all"
		default:
			p.Func.Features = "+reserve-r9"
		}
		return []Case{{fmt.Sprint(seed), p, opts}}
	})
}

// With a preference for narrow vectors, x86-64 has AVX-512's instructions and masks but not its widest registers.
func TestRandomProgramsWithNarrowVectors(t *testing.T) {
	for _, m := range []machine{{"skylake-avx512", oracle.X86}, {"icelake-server", oracle.X86}} {
		if !m.canRun() || !m.platform.IsNative() {
			t.Skipf("this CPU lacks features of %s", m.cpu)
		}
		opts := compile.Optimized()
		opts.Target = m.choice()
		var cases []Case
		for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
			for kind, p := range []*irgen.Program{
				irgen.Generate(seed, irgen.Options{Lanes: []int{16, 32, 64}, Size: 8}),
				irgen.Generate(seed, irgen.Options{Lanes: []int{8, 16, 32, 64}, Ops: []ir.Op{ir.Shuffle}, Size: 4}),
				irgen.GenerateLoop(seed),
			} {
				p.Func.Vectors = ir.VectorWidths{Preferred: 128 << (seed % 2), Required: 256}
				cases = append(cases, Case{fmt.Sprint(seed, "-", kind), p, opts})
			}
		}
		Run(t, m.platform, cases)
	}
}
