package estimate

import (
	"math"

	"github.com/weft/weft/internal/mach"
)

// Bound is a kind of limit on the speed of code.
type Bound uint8

// The bounds.
const (
	Free Bound = iota // there is no code
	ByPorts
	ByIssue
	ByLatency
	ByWindow // too many micro-ops wait for their operands
	ByCalls
	ByBranches
	ByStalls // loads wait until earlier stores have reached the cache
	ByMemory
)

// Cost is the price of some instructions, in cycles where no other unit is named.
type Cost struct {
	// Cycles is what one more run takes in the steady state, and Bound the chief reason.
	Cycles float64
	Bound  Bound
	// Pressure is the work of each unit in Busiest, the set that has the most.
	Pressure float64
	Busiest  mach.PortSet
	MicroOps float64
	// IsLoop says that this is an iteration of a loop, and Taken is the branches that it takes.
	IsLoop bool
	Taken  float64
	// Latency is that of the longest chain of dependent instructions in one run.
	Latency float64
	// Carried is the latency that each iteration of a loop adds.
	Carried float64
	// Waiting is the sum of the cycles for which each micro-op of an iteration waits for its operands.
	Waiting float64
	// Stalls is what each iteration adds because loads cannot take their bytes from the stores before them.
	Stalls float64
	// Calls and Mispredicts are the cycles that go to them.
	Calls, Mispredicts float64
	// Traffic is the data that each iteration of a loop moves on to. Memory is the time that this takes from Level,
	// an index into the model's levels. Both are 0 for data in the first cache.
	Traffic Traffic
	Memory  float64
	Level   int
}

// Traffic is bytes of cache lines. A line that is stored to is fetched first, so Fetched includes Stored.
type Traffic struct{ Fetched, Stored float64 }

// Bottleneck describes the bound in a few plain words.
func (c Cost) Bottleneck(m *mach.Model) string {
	switch c.Bound {
	case ByPorts:
		return m.UnitName(c.Busiest)
	case ByMemory:
		return m.Levels[c.Level].Name + " bandwidth"
	}
	return boundNames[c.Bound]
}

var boundNames = [...]string{
	ByIssue: "issue width", ByLatency: "carried latency", ByCalls: "calls", ByBranches: "mispredicted branches",
	ByStalls: "loads that wait for stores", ByWindow: "long chains of dependent instructions",
}

// Settled returns c with the Cycles and Bound that follow from its other fields.
func (c Cost) Settled(m *mach.Model) Cost {
	c.Cycles, c.Bound = 0, Free
	c.atLeast(c.Pressure, ByPorts)
	c.atLeast(c.issue(m), ByIssue)
	c.atLeast(c.Carried, ByLatency)
	running := c.Cycles + c.Calls
	if c.IsLoop {
		// The window holds only so many waiting micro-ops, so each iteration takes its share of their time.
		window := 0.0
		if m.Window > 0 {
			window = c.Waiting / float64(m.Window)
		}
		c.atLeast(window, ByWindow)
		c.Cycles = contended(c.Pressure, c.issue(m), c.Carried, window)
		c.atLeast(c.Taken, ByIssue) // a cycle fetches up to one taken branch
		c.atLeast(c.Stalls, ByStalls)
		running = max(c.Cycles, c.Calls+c.issue(m)) // the units go on while a function is called
	}
	if c.Calls > c.Cycles {
		c.Bound = ByCalls
	} else if c.Mispredicts > c.Cycles {
		c.Bound = ByBranches
	}
	c.Cycles = running + c.Mispredicts
	c.atLeast(c.Memory, ByMemory) // lines are prefetched while the core does all the rest
	return c
}

// lostToBranch is the cycles of issue that a taken branch loses on average, by ending a group of instructions.
const lostToBranch = 0.3

// issue returns the cycles that the front end takes to deliver the micro-ops.
func (c *Cost) issue(m *mach.Model) float64 {
	return c.MicroOps/float64(m.IssueWidth) + float64(lostToBranch*c.Taken)
}

// contended returns what a loop takes under several bounds. A processor sends each micro-op to a unit before it knows
// which will be free, so it reaches a bound only if the others leave it slack. The fourth root of the sum of their
// fourth powers adds 19% for two equal bounds, and 2% for a second one of half the size.
func contended(bounds ...float64) float64 {
	sum := 0.0
	for _, x := range bounds {
		sum += float64(float64(x*x) * float64(x*x))
	}
	return math.Sqrt(math.Sqrt(sum))
}

func (c *Cost) atLeast(cycles float64, bound Bound) {
	if cycles > c.Cycles {
		c.Cycles, c.Bound = cycles, bound
	}
}

// WithWorkingSet returns what an iteration takes if some bytes in all are touched before any is touched again.
// Its traffic then comes from the nearest level that holds as many.
func (c Cost) WithWorkingSet(m *mach.Model, bytes int64) Cost {
	c.Level = m.LevelFor(bytes)
	if c.Level > 0 {
		level := &m.Levels[c.Level]
		c.Memory = max(c.Traffic.Fetched/level.Loads, c.Traffic.Stored/level.Stores)
		c.atLeast(c.Memory, ByMemory)
	}
	return c
}

// Shared returns what a run of a loop's body would take if some runs shared its counting and its branch.
func (c Cost) Shared(m *mach.Model, runs int) Cost {
	const control = 2 // micro-ops
	saved := 1 - 1/float64(runs)
	c.MicroOps, c.Taken = c.MicroOps-float64(control*saved), max(0, c.Taken-saved)
	return c.Settled(m)
}

// Times returns the cost of a body that does some runs of this one.
func (c Cost) Times(runs int) Cost {
	for _, figure := range [...]*float64{
		&c.Cycles, &c.Pressure, &c.MicroOps, &c.Taken, &c.Carried, &c.Waiting, &c.Stalls, &c.Calls, &c.Mispredicts,
		&c.Traffic.Fetched, &c.Traffic.Stored, &c.Memory,
	} {
		*figure *= float64(runs)
	}
	return c
}

// Including adds some runs of an inner loop, whose bound is taken for the whole.
func (c Cost) Including(inner Cost, runs float64) Cost {
	c.Cycles += float64(runs * inner.Cycles)
	c.Bound, c.Busiest, c.Level = inner.Bound, inner.Busiest, inner.Level
	c.Pressure += float64(runs * max(inner.Pressure, inner.Taken))
	c.Carried += float64(runs * inner.Carried)
	c.Memory += float64(runs * inner.Memory)
	c.Traffic.Fetched += float64(runs * inner.Traffic.Fetched)
	c.Traffic.Stored += float64(runs * inner.Traffic.Stored)
	return c
}

// ThroughMemory adds that a loop, whose body does some iterations at once, loads what it stored a few iterations
// before. A load that takes its bytes from two stores must wait until both have left the core.
func (c Cost) ThroughMemory(m *mach.Model, distance, lanes int) Cost {
	const drained = 16 // runs of a body after which its stores are in the cache
	if distance >= drained*lanes {
		return c
	}
	wait := m.Forward
	if distance%lanes != 0 {
		wait = m.Stall
	}
	c.Carried = max(c.Carried, (float64(wait)+max(0, c.Latency-float64(m.Forward)))/float64(max(1, distance/lanes)))
	return c.Settled(m)
}
