package x86

import (
	"testing"

	"github.com/weft/weft/internal/mach"
)

func modelledTarget(t *testing.T, cpu string) *Target {
	t.Helper()
	target, err := Arch{}.Target(mach.Spec{CPU: cpu})
	if err != nil {
		t.Fatal(err)
	}
	return target.(*Target)
}

func TestModelsListEveryInstruction(t *testing.T) {
	for _, m := range models {
		target := modelledTarget(t, m.CPU.Name)
		for in := range target.Samples() {
			name, variant := TimingKey(in)
			if family := target.model.families[in.Op]; family == nil || family[variant] == nil {
				t.Errorf("%s has no timing for variant %d of %s; run go generate", m.CPU.Name, variant, name)
			}
		}
	}
}

func TestTimings(t *testing.T) {
	for _, c := range []struct {
		cpu                  string
		in                   mach.Inst
		latency, loadLatency int
		ports                string
		cycles               float32
	}{
		{"haswell", mach.Inst{Op: IMUL, Size: 8}, 3, 0, "p1", 1},
		{"haswell", mach.Inst{Op: IMUL, Size: 8, Form: inMemory, Traits: mach.Loads}, 8, 5, "p1", 1},
		{"skylake-avx512", mach.Inst{Op: DIVF.pd, Size: 64}, 23, 0, "FPDivider", 16},
		{"sapphirerapids", mach.Inst{Op: DIVF.pd, Size: 64}, 23, 0, "divider/microcode", 16},
		{"znver3", mach.Inst{Op: MASKMOVM[2], Size: 32, Form: inMemory, Traits: mach.Stores},
			16, 0, "divider/microcode", 16},
		{"znver4", mach.Inst{Op: PADD[2], Size: 64}, 1, 0, "FP0+FP1+FP2+FP3", 2},
		{"znver5", mach.Inst{Op: PADD[2], Size: 64}, 2, 0, "FP0+FP1+FP2+FP3", 1},
		{"znver5", mach.Inst{Op: ADDF.ss, Size: 16}, 2, 0, "FP2+FP3", 1},
		{"znver5", mach.Inst{Op: FMADD[2].ss, Size: 16}, 4, 0, "FP0+FP1", 1},
		{"znver5", mach.Inst{Op: IMUL, Size: 8}, 3, 0, "ALU0+ALU1+ALU2", 1},
	} {
		target := modelledTarget(t, c.cpu)
		got := target.Timing(&c.in)
		ports := target.Info().Model.PortNames(got.Uses[0].Ports)
		if got.Latency != c.latency || got.LoadLatency != c.loadLatency ||
			ports != c.ports || got.Uses[0].Cycles != c.cycles {
			t.Errorf("%s on %s: got %+v on %s, want %+v", rows[c.in.Op].name, c.cpu, got, ports, c)
		}
	}
}
