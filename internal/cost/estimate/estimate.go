// Package estimate prices code by compiling it, and then applying the CPU's model to the instructions that
// came out. It holds no knowledge of any operation or target.
//
// Code that repeats takes the largest of three bounds: the work of its busiest set of execution units, its
// micro-ops over the issue width, and the latency that one iteration hands to the next. Calls and mispredicted
// branches add to that. Spills need no rule, since the priced code is allocated.
package estimate

import (
	"github.com/weft/weft/internal/codegen"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// CallCycles stands for the body of a function that is called, which the estimator cannot see.
const CallCycles = 20

// unforeseen is the share of a branch's rarer outcomes that its predictor is taken to miss.
const unforeseen = 0.25

// backEdge is the cycles that a taken branch loses in fetch, on average, since it ends a group of instructions early.
const backEdge = 0.3

// Estimator holds the memory that pricing reuses. Its zero value is ready for use.
type Estimator struct {
	backend  codegen.Context
	pressure []mach.PortUse
	steps    []step
	chains   chains
}

// step is an instruction that is being priced.
type step struct {
	*mach.Inst
	mach.Timing
}

// Bound is a kind of limit on the speed of code.
type Bound uint8

// The bounds.
const (
	Free Bound = iota // there is no code
	ByPorts
	ByIssue
	ByLatency
	ByCalls
	ByBranches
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
	// Latency is that of the longest chain of dependent instructions in one run.
	Latency float64
	// Carried is the latency that each iteration of a loop adds.
	Carried float64
	// Calls and Mispredicts are the cycles that go to them.
	Calls, Mispredicts float64
}

// Bottleneck describes the bound in a few words.
func (c Cost) Bottleneck(m *mach.Model) string {
	if c.Bound == ByPorts {
		return m.PortNames(c.Busiest)
	}
	return [...]string{ByIssue: "issue width", ByLatency: "carried latency", ByCalls: "calls", ByBranches: "mispredicted branches"}[c.Bound]
}

// Settled returns c with the Cycles and Bound that follow from its other fields.
func (c Cost) Settled(m *mach.Model) Cost {
	c.Cycles, c.Bound = 0, Free
	for i, cycles := range [...]float64{c.Pressure, c.MicroOps / float64(m.IssueWidth), c.Carried} {
		if cycles > c.Cycles {
			c.Cycles, c.Bound = cycles, ByPorts+Bound(i)
		}
	}
	if c.Calls > c.Cycles {
		c.Bound = ByCalls
	} else if c.Mispredicts > c.Cycles {
		c.Bound = ByBranches
	}
	c.Cycles += c.Calls + c.Mispredicts
	return c
}

// Shared returns what a run of a loop's body would take if some runs shared its counting and its branch.
func (c Cost) Shared(m *mach.Model, runs int) Cost {
	const control = 2 // micro-ops
	saved := 1 - 1/float64(runs)
	c.MicroOps, c.Mispredicts = c.MicroOps-control*saved, c.Mispredicts-backEdge*saved
	return c.Settled(m)
}

// Including adds some runs of an inner loop, whose bound is taken for the whole.
func (c Cost) Including(inner Cost, runs float64) Cost {
	c.Cycles, c.Bound, c.Busiest = c.Cycles+runs*inner.Cycles, inner.Bound, inner.Busiest
	c.Pressure, c.Carried = c.Pressure+runs*max(inner.Pressure, backEdge), c.Carried+runs*inner.Carried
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

// Insts prices a run of allocated instructions whose repetitions do not depend on each other, such as those
// that one IR instruction became. A return is free.
func (e *Estimator) Insts(t mach.Target, insts []*mach.Inst) Cost {
	c := e.start()
	e.add(&c, t, insts, 1, true)
	return e.finish(c, t, false)
}

// Block prices one run of a block of finished code. One that is a loop by itself has its carried latency.
func (e *Estimator) Block(code *mach.Func, b ir.Block) Cost {
	c, repeats := e.start(), false
	e.add(&c, code.Target, code.Blocks[b].Insts, 1, true)
	for _, edge := range code.Blocks[b].Succs {
		repeats = repeats || edge.Block == b
	}
	return e.finish(c, code.Target, repeats)
}

// Loop prices one iteration of the loop with this header, less the loops inside it. Each block counts as often
// as it runs. For NoBlock it prices one run of what the function has outside its loops.
func (e *Estimator) Loop(code *mach.Func, header ir.Block) Cost {
	c, runs := e.start(), float32(1)
	if header != ir.NoBlock {
		runs = code.Blocks[header].Frequency
	}
	for _, id := range code.Order {
		if b := &code.Blocks[id]; b.Loop == header && runs > 0 {
			weight := min(1, b.Frequency/runs)
			e.add(&c, code.Target, b.Insts, weight, weight >= 0.3)
			if header != ir.NoBlock {
				c.Mispredicts += float64(weight * missRate(code, b) * float32(code.Target.Info().Model.Mispredict))
			}
		}
	}
	if header != ir.NoBlock {
		c.Mispredicts += backEdge
	}
	return e.finish(c, code.Target, header != ir.NoBlock)
}

// missRate returns how often a branch between two paths through a loop is mispredicted.
func missRate(code *mach.Func, b *mach.Block) float32 {
	likeliest := float32(0)
	for i, edge := range b.Succs {
		if code.Blocks[edge.Block].Loop != b.Loop {
			return 0
		}
		likeliest = max(likeliest, b.Chances[i])
	}
	return unforeseen * (1 - likeliest)
}

func (e *Estimator) start() Cost {
	e.pressure, e.steps = e.pressure[:0], e.steps[:0]
	return Cost{}
}

// add counts instructions that run weight times. If they are on the usual path, they may be part of a chain.
func (e *Estimator) add(c *Cost, t mach.Target, insts []*mach.Inst, weight float32, usual bool) {
	for _, in := range insts {
		if in.Op < mach.FirstOpcode || in.Traits&mach.Returns != 0 && in.Traits&mach.Calls == 0 && in.Ref.Kind == mach.NoRef {
			continue
		}
		timing := t.Timing(in)
		if in.Traits&(mach.Calls|mach.Returns) != 0 {
			c.Calls += float64(weight * CallCycles)
			timing.Latency = CallCycles
		}
		c.MicroOps += float64(weight * float32(timing.MicroOps))
		for _, use := range timing.Uses {
			e.occupy(use.Ports, float32(weight*use.Cycles))
		}
		if usual {
			e.steps = append(e.steps, step{in, timing})
		}
	}
}

func (e *Estimator) occupy(ports mach.PortSet, cycles float32) {
	for i := range e.pressure {
		if e.pressure[i].Ports == ports {
			e.pressure[i].Cycles += cycles
			return
		}
	}
	e.pressure = append(e.pressure, mach.PortUse{Ports: ports, Cycles: cycles})
}

func (e *Estimator) finish(c Cost, t mach.Target, repeats bool) Cost {
	model := t.Info().Model
	for i, first := range e.pressure {
		for _, second := range e.pressure[:i+1] {
			if first.Ports&second.Ports == 0 {
				continue
			}
			if ports := first.Ports | second.Ports; e.load(ports) > c.Pressure {
				c.Pressure, c.Busiest = e.load(ports), ports
			}
		}
	}
	c.Latency, c.Carried = e.chains.measure(e.steps, model, repeats)
	return c.Settled(model)
}

// load returns the cycles that each of some units spends on the work that no other unit can take.
func (e *Estimator) load(ports mach.PortSet) float64 {
	var cycles float32
	for _, use := range e.pressure {
		if use.Ports&^ports == 0 {
			cycles += use.Cycles
		}
	}
	return float64(cycles) / float64(ports.Len())
}
