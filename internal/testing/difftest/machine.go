package difftest

import (
	"fmt"
	"slices"
	"testing"

	"github.com/weft/weft/internal/target"
	"github.com/weft/weft/internal/testing/oracle"
)

// machine is a CPU that code is made for, and where it runs.
type machine struct {
	cpu      string
	platform oracle.Platform
}

var machines = []machine{
	{"x86-64", oracle.X86}, {"x86-64-v2", oracle.X86}, {"sandybridge", oracle.X86}, {"haswell", oracle.X86},
	{"skylake-avx512", oracle.X86}, {"icelake-server", oracle.X86},
	{"cortex-a72", oracle.AArch64}, {"neoverse-n1", oracle.AArch64},
	{"neoverse-v2", withSVE(16)}, {"neoverse-v1", withSVE(32)}, {"a64fx", withSVE(64)}, {"grace", withSVE(256)},
	{"cortex-a9", oracle.ARM}, {"cortex-a15", oracle.ARM.Emulating("cortex-a15")},
}

func withSVE(bytes int) oracle.Platform {
	return oracle.AArch64.Emulating(fmt.Sprint("max,sve-default-vector-length=", bytes))
}

func (m machine) choice() target.Choice { return target.Choice{Triple: m.platform.Triple, CPU: m.cpu} }

// canRun is false for a CPU of this machine's architecture with features that this machine lacks.
func (m machine) canRun() bool { return !m.platform.IsNative() || m.choice().RunsHere() }

// RunEverywhere is Run on each kind of CPU that weft is tested for, but for those that cannot run here.
func RunEverywhere(t *testing.T, cases []Case) {
	t.Helper()
	for _, m := range machines {
		if !m.canRun() {
			t.Logf("this CPU lacks features of %s", m.cpu)
			continue
		}
		own := slices.Clone(cases)
		for i := range own {
			own[i].Name += " on " + m.cpu
			own[i].Options.Target = m.choice()
		}
		Run(t, m.platform, own)
	}
}
