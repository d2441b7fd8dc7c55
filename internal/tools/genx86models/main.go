// Command genx86models writes the x86-64 timing tables into the folder models. It needs llvm-mca.
// Those of Zen 3 and Zen 5 also come from the measurements in znver3.txt and znver5.txt.
package main

import (
	"log"
	"os"
	"path/filepath"

	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/x86"
	"github.com/weft/weft/internal/tools/mca"
)

// sampled lists, for each model, CPUs that between them have every instruction that it is asked about.
var sampled = map[string][]string{
	"sandybridge":    {"haswell", "nehalem"},
	"haswell":        {"haswell", "nehalem"},
	"skylake-avx512": {"skylake-avx512", "sapphirerapids", "nehalem"},
	"sapphirerapids": {"sapphirerapids", "alderlake", "nehalem"},
	"znver4":         {"znver4", "alderlake", "nehalem"},
}

type anonymous struct{}

func (anonymous) AppendRef(out []byte, _ mach.Ref) []byte { return append(out, 'f') }

func main() {
	for model, cpus := range sampled {
		if err := generate(model, cpus); err != nil {
			log.Fatalf("%s: %v", model, err)
		}
	}
	if err := generateZen3(); err != nil {
		log.Fatalf("znver3: %v", err)
	}
	if err := generateZen5(); err != nil {
		log.Fatalf("znver5: %v", err)
	}
}

// samplesOf returns every instruction of some CPUs, also as llvm-mca is asked about it.
func samplesOf(cpus []string) (insts []*mach.Inst, samples []mca.Sample, err error) {
	for _, cpu := range cpus {
		target, err := x86.Arch{}.Target(mach.Spec{CPU: cpu})
		if err != nil {
			return nil, nil, err
		}
		for in := range target.(*x86.Target).Samples() {
			family, variant := x86.TimingKey(in)
			text := string(target.Format(nil, in, anonymous{}))
			insts = append(insts, in)
			samples = append(samples, mca.Sample{Family: family, Variant: variant, Text: text})
		}
	}
	return insts, samples, nil
}

func pathOf(model string) string { return filepath.Join("models", model+".txt") }

func generate(model string, cpus []string) error {
	_, samples, err := samplesOf(cpus)
	if err != nil {
		return err
	}
	table, err := mca.Table(samples, "-mtriple=x86_64", "-mcpu="+model)
	if err != nil {
		return err
	}
	return os.WriteFile(pathOf(model), []byte(table), 0o644)
}
