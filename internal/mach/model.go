package mach

import (
	"math/bits"
	"slices"
	"strings"
)

// Model is a CPU, as far as it is not a property of single instructions.
type Model struct {
	Name       string
	IssueWidth int      // micro-ops a cycle
	Ports      []string // the vendor's names of the execution units, by their bit in a PortSet
	Units      []Unit   // the sets of them that people know by a name
	Penalties
	Memory
}

// Penalties are the cycles that no table of instructions shows.
type Penalties struct {
	Mispredict int // of a branch
	Forward    int // from a store to a load of the same bytes
	Stall      int // from a store to a load that it covers only in part, or under a mask
	Window     int // micro-ops that can wait for their operands before issue stops
}

// Memory is where a CPU keeps data.
type Memory struct {
	// Levels are the data caches that one core can use, nearest first, and then main memory. A GPU has none.
	Levels    []Level
	LineBytes int
	// CrossingLoad and CrossingStore are the work that an access adds if it touches two cache lines.
	CrossingLoad, CrossingStore PortUse
}

// Level is a cache, or main memory.
type Level struct {
	Name  string // such as "L2 cache"
	Bytes int64  // 0 for main memory
	Ways  int    // of a cache
	// Loads and Stores are the bytes a cycle that one core sustains, in a loop that only loads or only stores.
	Loads, Stores float64
}

// LevelFor returns the number of the nearest level that holds some bytes.
func (m *Memory) LevelFor(bytes int64) int {
	holds := func(level Level) bool { return level.Bytes == 0 || bytes <= level.Bytes }
	return max(0, slices.IndexFunc(m.Levels, holds))
}

// PortSet is a set of execution units.
type PortSet uint64

// Len returns the number of units.
func (s PortSet) Len() int { return bits.OnesCount64(uint64(s)) }

// Within reports whether every unit of s is in the other set.
func (s PortSet) Within(other PortSet) bool { return s&^other == 0 }

// Unit is a set of execution units under a name in plain words, such as "vector multiply units".
type Unit struct {
	Name  string
	Ports PortSet
}

// ModelOfUnits returns a model that has one execution unit of each name, and no caches.
func ModelOfUnits(name string, issueWidth int, units []string) *Model {
	m := &Model{Name: name, IssueWidth: issueWidth, Ports: units}
	for i, unit := range units {
		m.Units = append(m.Units, Unit{unit, 1 << i})
	}
	return m
}

// UnitName describes a set of units in plain words: by the smallest named set that holds it, or else by the largest
// ones that make it up.
func (m *Model) UnitName(s PortSet) string {
	var around, within Unit
	for _, unit := range m.Units {
		if s.Within(unit.Ports) && (around.Ports == 0 || unit.Ports.Len() < around.Ports.Len()) {
			around = unit
		}
		if unit.Ports.Within(s) && unit.Ports.Len() > within.Ports.Len() {
			within = unit
		}
	}
	switch {
	case around.Ports != 0:
		return around.Name
	case within.Ports != 0:
		return within.Name + " and " + m.UnitName(s&^within.Ports)
	}
	return m.PortNames(s)
}

// PortNames spells a set of units as the vendor does, like "p0+p1".
func (m *Model) PortNames(s PortSet) string {
	var names []string
	for i, name := range m.Ports {
		if s>>i&1 != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(slices.Compact(names), "+")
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
	// Merges says that it writes only a part of its result's register, so it waits for the rest.
	Merges bool
	// Fuses says that it and a conditional branch right after it are issued and run as that branch alone.
	Fuses bool
}
