package cpumodel

import "github.com/weft/weft/internal/mach"

// Throughput returns the cycles of each in a run of such instructions that do not wait for one another.
func Throughput(t *mach.Timing, issueWidth int) float64 {
	most := float64(t.MicroOps) / float64(issueWidth)
	for _, use := range t.Uses {
		most = max(most, Pressure(t.Uses, use.Ports))
	}
	return most
}

// Pressure returns the cycles that each of some units spends on the part of the work that no other unit can take.
func Pressure(work []mach.PortUse, ports mach.PortSet) float64 {
	var cycles float32
	for _, use := range work {
		if use.Ports.Within(ports) {
			cycles += use.Cycles
		}
	}
	return float64(cycles) / float64(ports.Len())
}
