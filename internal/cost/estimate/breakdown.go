package estimate

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/mach/cpumodel"
)

// Breakdown says where the cycles of a cost go.
type Breakdown struct {
	// Units has the issue slots and each named set of execution units that has work, the busiest first.
	Units []UnitLoad
	// Shares has each priced instruction, in order. Their Cycles add up to the cost's.
	Shares []Share
}

// UnitLoad is the cycles for which each unit of a set is busy in one run, with work that no other unit can take.
type UnitLoad struct {
	Name   string
	Cycles float64
}

// Share is one instruction's part in a cost.
type Share struct {
	Inst *mach.Inst
	// Cycles is its part of what bounds the whole, so it is 0 for one that runs in the shadow of others.
	Cycles float64
	// Throughput and Latency are what it takes by itself, and Unit is what bounds that throughput.
	Throughput, Latency float64
	Unit                string
}

// Breakdown explains the cost that Insts, Block or Loop returned last.
func (e *Estimator) Breakdown() Breakdown {
	return Breakdown{Units: e.unitLoads(), Shares: e.shares()}
}

func (e *Estimator) unitLoads() []UnitLoad {
	var loads []UnitLoad
	for _, unit := range e.model.Units {
		if cycles := cpumodel.Pressure(e.pressure, unit.Ports); cycles > 0 {
			loads = append(loads, UnitLoad{unit.Name, cycles})
		}
	}
	if e.last.MicroOps > 0 {
		loads = append(loads, UnitLoad{boundNames[ByIssue], e.last.issue(e.model)})
	}
	slices.SortStableFunc(loads, func(a, b UnitLoad) int { return cmp.Compare(b.Cycles, a.Cycles) })
	return loads
}

// shares gives each step its calls and mispredictions, and deals out the other cycles by each step's part in the bound.
func (e *Estimator) shares() []Share {
	shares, parts := make([]Share, len(e.steps)), e.partsInBound()
	rest, allParts := e.last.Cycles, 0.0
	for i := range e.steps {
		s := &e.steps[i]
		shares[i] = e.alone(s)
		shares[i].Cycles = float64(s.weight*s.call) + float64(s.missed)
		rest -= shares[i].Cycles
		allParts += parts[i]
	}
	for i := range shares {
		if allParts > 0 {
			shares[i].Cycles += rest * parts[i] / allParts
		} else {
			shares[i].Cycles += rest / float64(len(shares))
		}
	}
	return shares
}

// partsInBound returns how much each step adds to the bound, in any unit.
func (e *Estimator) partsInBound() []float64 {
	if e.last.Bound == ByLatency {
		return e.chains.criticalParts(e.steps)
	}
	parts := make([]float64, len(e.steps))
	for i := range e.steps {
		s, part := &e.steps[i], 0.0
		switch bound := e.last.Bound; {
		case bound == ByPorts:
			part = cpumodel.Pressure(s.Uses, e.last.Busiest)
		case bound == ByWindow:
			part = float64(s.Latency)
		case bound != ByMemory && bound != ByStalls:
			part = float64(s.MicroOps)
		case s.Traits&(mach.Loads|mach.Stores) != 0:
			part = 1
		}
		parts[i] = part * float64(s.weight)
	}
	return parts
}

func (e *Estimator) alone(s *step) Share {
	c := Cost{MicroOps: float64(s.MicroOps), Calls: float64(s.call)}
	for _, use := range s.Uses {
		if cycles := cpumodel.Pressure(s.Uses, use.Ports); cycles > c.Pressure {
			c.Pressure, c.Busiest = cycles, use.Ports
		}
	}
	c = c.Settled(e.model)
	return Share{Inst: s.Inst, Throughput: c.Cycles, Latency: float64(s.Latency), Unit: c.Bottleneck(e.model)}
}
