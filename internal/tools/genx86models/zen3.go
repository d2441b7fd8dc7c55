package main

import (
	_ "embed"
	"os"
	"slices"

	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/mach/cpumodel"
	"github.com/weft/weft/internal/tools/mca"
	"github.com/weft/weft/internal/tools/measured"
)

// llvm-mca knows Zen 3's units. So its table keeps those, and is corrected where timex86 measured other figures.

//go:embed znver3.txt
var zen3Measurements string

func generateZen3() error {
	_, samples, err := samplesOf([]string{"znver3", "nehalem"})
	if err != nil {
		return err
	}
	text, err := mca.Table(samples, "-mtriple=x86_64", "-mcpu=znver3")
	if err != nil {
		return err
	}
	listed, err := cpumodel.Parse(text)
	if err != nil {
		return err
	}
	figures, err := measured.Parse(zen3Measurements)
	if err != nil {
		return err
	}
	timings := make([]mach.Timing, len(samples))
	for i, s := range samples {
		timings[i] = corrected(listed, figures, measured.Key{Family: s.Family, Variant: s.Variant})
	}
	const header = "# Generated from measurements and from llvm-mca -mcpu=znver3 by go generate. DO NOT EDIT.\n"
	table := mca.Format(listed.IssueWidth, listed.Ports, samples, timings)
	return os.WriteFile(pathOf("znver3"), []byte(header+table), 0o644)
}

// corrected returns a listed timing with the measured latency and throughput.
func corrected(listed *cpumodel.Table, figures map[measured.Key]measured.Figures, key measured.Key) mach.Timing {
	family := listed.Families[key.Family]
	timing := *family[key.Variant]
	own, isMeasured := figures[key]
	if !isMeasured {
		return timing
	}
	plainKey := onRegisters(key)
	if plain, hasPlain := figures[plainKey]; hasPlain && plain.Latency != measured.Unknown {
		timing.Latency = measuredLatency(key, own, plain, timing.Latency, family[plainKey.Variant].Latency)
	}

	const tolerance = 1.2 // smaller differences are within the noise
	// A run of nothing but accesses takes up to half as long again as the same accesses take within a loop.
	slowerTolerance := tolerance
	if key != plainKey {
		slowerTolerance = 1.6
	}
	timing.Uses = slices.Clone(timing.Uses)
	switch ratio := own.Throughput / cpumodel.Throughput(&timing, listed.IssueWidth); {
	case ratio < 1/tolerance:
		timing.MicroOps = max(1, min(timing.MicroOps, int(own.Throughput*float64(listed.IssueWidth)+0.5)))
		for i, use := range timing.Uses {
			timing.Uses[i].Cycles = min(use.Cycles, cyclesFor(own.Throughput, use.Ports))
		}
	case ratio > slowerTolerance && len(timing.Uses) > 0:
		busiest := busiestUse(timing.Uses)
		busiest.Cycles = cyclesFor(own.Throughput, busiest.Ports)
	}
	return timing
}

func busiestUse(uses []mach.PortUse) *mach.PortUse {
	load := func(use *mach.PortUse) float32 { return use.Cycles / float32(use.Ports.Len()) }
	busiest := &uses[0]
	for i := range uses {
		if load(&uses[i]) > load(busiest) {
			busiest = &uses[i]
		}
	}
	return busiest
}
