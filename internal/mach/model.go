package mach

import (
	"math/bits"
	"strings"
)

// Model is a CPU, as far as it is not a property of single instructions.
type Model struct {
	Name       string
	IssueWidth int      // micro-ops a cycle
	Ports      []string // the names of the execution units, by their bit in a PortSet
	Penalties
}

// Penalties are the cycles that no table of instructions shows.
type Penalties struct {
	Mispredict int // of a branch
	Forward    int // from a store to a load of the same bytes
	Stall      int // from a store to a load that it covers only in part
	Window     int // micro-ops that can wait for their operands before issue stops
}

// PortSet is a set of execution units.
type PortSet uint64

// Len returns the number of units.
func (s PortSet) Len() int { return bits.OnesCount64(uint64(s)) }

// PortNames spells a set of units, like "p0+p1".
func (m *Model) PortNames(s PortSet) string {
	var names []string
	for i, name := range m.Ports {
		if s>>i&1 != 0 && (len(names) == 0 || names[len(names)-1] != name) {
			names = append(names, name)
		}
	}
	return strings.Join(names, "+")
}

// PortUse is work that any of some units can do.
type PortUse struct {
	Ports  PortSet
	Cycles float32
}

// Timing is what one instruction takes.
type Timing struct {
	// Latency is from the last operand, the address included, to the result. LoadLatency is the part of it
	// that has passed when the operands in registers are needed.
	Latency, LoadLatency int
	MicroOps             int
	Uses                 []PortUse // shared, so never changed
	// Condition flags are no operands, so these say how a dependence runs through them.
	SetsFlags, ReadsFlags bool
}
