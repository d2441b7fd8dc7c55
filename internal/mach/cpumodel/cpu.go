package cpumodel

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/mach"
)

// CPU is what is known of a CPU beside its table of instructions.
type CPU struct {
	Name string
	mach.Penalties
	Units     []Unit
	Levels    []mach.Level
	LineBytes int
	// CrossingLoad and CrossingStore are the work that an access adds if it touches two cache lines.
	CrossingLoad, CrossingStore Work
}

// Unit gives a name in plain words to some ports of the table, which are separated by spaces.
type Unit struct{ Ports, Name string }

// Work is cycles on any of some ports.
type Work struct {
	Ports  string
	Cycles float32
}

// The sizes of caches.
const (
	KiB = 1 << 10
	MiB = 1 << 20
)

// Cache returns the description of the cache at a level from 1 to 3, whose bandwidths are in bytes a cycle.
func Cache(level int, bytes int64, ways int, loads, stores float64) mach.Level {
	name := [...]string{1: "L1 cache", "L2 cache", "L3 cache"}[level]
	return mach.Level{Name: name, Bytes: bytes, Ways: ways, Loads: loads, Stores: stores}
}

// MainMemory returns the last level.
func MainMemory(loads, stores float64) mach.Level {
	return mach.Level{Name: "main memory", Loads: loads, Stores: stores}
}

// Model returns the CPU's model, whose table has an issue width and these ports.
func (c *CPU) Model(issueWidth int, ports []string) mach.Model {
	m := mach.Model{Name: c.Name, IssueWidth: issueWidth, Ports: ports, Penalties: c.Penalties}
	for _, unit := range c.Units {
		m.Units = append(m.Units, mach.Unit{Name: unit.Name, Ports: PortsNamed(ports, unit.Ports)})
	}
	m.Memory = mach.Memory{
		Levels: c.Levels, LineBytes: c.LineBytes,
		CrossingLoad:  mach.PortUse{Ports: PortsNamed(ports, c.CrossingLoad.Ports), Cycles: c.CrossingLoad.Cycles},
		CrossingStore: mach.PortUse{Ports: PortsNamed(ports, c.CrossingStore.Ports), Cycles: c.CrossingStore.Cycles},
	}
	return m
}

// PortsNamed returns the ports that have any of some names, which are separated by spaces.
func PortsNamed(ports []string, names string) (set mach.PortSet) {
	for name := range strings.FieldsSeq(names) {
		if !slices.Contains(ports, name) {
			panic("cpumodel: no port is named " + name)
		}
		for i, port := range ports {
			if port == name {
				set |= 1 << i
			}
		}
	}
	return set
}
