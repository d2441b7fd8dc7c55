// Package estimate prices code by compiling it, and then applying the CPU's model to the instructions that
// came out. It holds no knowledge of any operation or target.
//
// Code that repeats takes the largest of some bounds: the work of its busiest set of execution units, its micro-ops
// over the issue width, the latency that one iteration hands to the next (latency.go), and its loads that wait for
// stores (stall.go). Calls and mispredicted branches add to that. Data that does not fit the first cache is one more
// bound (traffic.go). Spills need no rule, since the priced code is allocated.
package estimate

import (
	"slices"

	"github.com/weft/weft/internal/codegen"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/mach/cpumodel"
)

// CallCycles stands for the body of a function of which nothing is known.
const CallCycles = 20

// unforeseen is the share of a branch's rarer outcomes that its predictor is taken to miss.
const unforeseen = 0.25

// usualWeight is how often a block must run in each iteration to be on the path that chains are followed along.
const usualWeight = 0.3

// Estimator holds the memory that pricing reuses. Its zero value is ready for use.
type Estimator struct {
	// WorkingSet is the bytes that a loop is taken to touch before it touches any again. With 0, its data is in the
	// first cache.
	WorkingSet int64

	backend  codegen.Context
	code     *mach.Func
	model    *mach.Model
	last     Cost
	pressure []mach.PortUse
	steps    []step
	chains   chains
	accesses accesses
}

// step is an instruction that is being priced.
type step struct {
	*mach.Inst
	mach.Timing
	weight float32 // its runs in one of the whole
	call   float32 // the cycles of the function that it calls
	missed float32 // the cycles that it loses to misprediction, in one run of the whole
}

// Insts prices a run of some of code's instructions whose repetitions do not depend on each other, such as those
// that one IR instruction became. A return is free.
func (e *Estimator) Insts(code *mach.Func, insts []*mach.Inst) Cost {
	e.start(code)
	e.add(insts, 1)
	return e.finish(Cost{}, false)
}

// Block prices one run of a block of finished code. One that is a loop by itself has its carried latency.
func (e *Estimator) Block(code *mach.Func, b ir.Block) Cost {
	e.start(code)
	e.add(code.Blocks[b].Insts, 1)
	repeats := slices.ContainsFunc(code.Blocks[b].Succs, func(edge ir.Edge) bool { return edge.Block == b })
	return e.finish(Cost{}, repeats)
}

// Loop prices one iteration of the loop with this header, less the loops inside it. Each block counts as often
// as it runs. For NoBlock it prices one run of what the function has outside its loops.
func (e *Estimator) Loop(code *mach.Func, header ir.Block) Cost {
	e.start(code)
	e.accesses.start(code, header)
	c, runs := Cost{IsLoop: header != ir.NoBlock}, float32(1)
	if c.IsLoop {
		runs = code.Blocks[header].Frequency
	}
	for i, id := range code.Order {
		b := &code.Blocks[id]
		if b.Loop != header || runs <= 0 {
			continue
		}
		weight := min(1, b.Frequency/runs)
		e.add(b.Insts, weight)
		if c.IsLoop {
			c.Taken += float64(weight * takenShare(code, i))
			e.addMisses(b, weight)
			e.accesses.add(id, weight)
		}
	}
	if c.IsLoop {
		c.Taken = max(1, c.Taken)
		e.addAccesses(&c)
	}
	e.last = e.finish(c, c.IsLoop).WithWorkingSet(e.model, e.WorkingSet)
	return e.last
}

// takenShare returns how often the block at some place in the order jumps within its loop, instead of falling through.
func takenShare(code *mach.Func, place int) (share float32) {
	b := &code.Blocks[code.Order[place]]
	for i, edge := range b.Succs {
		isNext := place+1 < len(code.Order) && code.Order[place+1] == edge.Block
		if !isNext && code.Blocks[edge.Block].Loop == b.Loop {
			share += b.Chances[i]
		}
	}
	return share
}

// addAccesses adds what depends on where a loop's loads and stores are.
func (e *Estimator) addAccesses(c *Cost) {
	line := int64(e.model.LineBytes)
	if line == 0 || len(e.accesses.all) == 0 {
		return
	}
	c.Traffic = e.accesses.traffic(line)
	c.Stalls = e.accesses.stalls() * float64(e.model.Stall)
	loads, stores := e.accesses.crossings(line)
	e.occupy(e.model.CrossingLoad.Ports, float32(loads*e.model.CrossingLoad.Cycles))
	e.occupy(e.model.CrossingStore.Ports, float32(stores*e.model.CrossingStore.Cycles))
}

// addMisses charges the end of a block of a loop with its mispredictions.
func (e *Estimator) addMisses(b *mach.Block, weight float32) {
	if len(b.Succs) > 1 && len(e.steps) > 0 {
		e.steps[len(e.steps)-1].missed += float32(weight * missRate(e.code, b) * float32(e.model.Mispredict))
	}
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

func (e *Estimator) start(code *mach.Func) {
	e.code, e.model = code, code.Target.Info().Model
	e.pressure, e.steps = e.pressure[:0], e.steps[:0]
}

// add lists instructions that run weight times.
func (e *Estimator) add(insts []*mach.Inst, weight float32) {
	for i, in := range insts {
		isReturn := in.Traits&mach.Returns != 0 && in.Traits&mach.Calls == 0 && in.Ref.Kind == mach.NoRef
		if in.Op < mach.FirstOpcode || isReturn {
			continue
		}
		s := step{Inst: in, Timing: e.code.Target.Timing(in), weight: weight}
		if in.Traits&(mach.Calls|mach.Returns) != 0 {
			s.call = e.callCycles(in)
			s.Latency = max(CallCycles, int(s.call))
		}
		if s.Fuses && i+1 < len(insts) && e.isConditionalJump(insts[i+1]) {
			s.MicroOps--
			if in.Traits&mach.Loads == 0 {
				s.Uses = nil
			}
		}
		e.steps = append(e.steps, s)
	}
}

func (e *Estimator) isConditionalJump(in *mach.Inst) bool {
	return in.Ref.Kind == mach.BlockRef && in.Op >= mach.FirstOpcode && e.code.Target.Timing(in).ReadsFlags
}

// callCycles returns the time that a call spends in its function.
func (e *Estimator) callCycles(call *mach.Inst) float32 {
	if call.Ref.Kind == mach.GlobalRef || call.Ref.Kind == mach.ExternRef {
		if cycles, known := cpumodel.LibraryCycles(e.code.SymbolName(call.Ref), e.model); known {
			return cycles
		}
	}
	return CallCycles
}

// finish completes a cost with what the steps take.
func (e *Estimator) finish(c Cost, repeats bool) Cost {
	for i := range e.steps {
		s := &e.steps[i]
		c.MicroOps += float64(s.weight * float32(s.MicroOps))
		c.Calls += float64(s.weight * s.call)
		c.Mispredicts += float64(s.missed)
		for _, use := range s.Uses {
			e.occupy(use.Ports, float32(s.weight*use.Cycles))
		}
	}
	c.Pressure, c.Busiest = e.busiest()
	e.chains.measure(&c, e.steps, e.model, repeats)
	e.last = c.Settled(e.model)
	return e.last
}

func (e *Estimator) occupy(ports mach.PortSet, cycles float32) {
	if cycles == 0 {
		return
	}
	for i := range e.pressure {
		if e.pressure[i].Ports == ports {
			e.pressure[i].Cycles += cycles
			return
		}
	}
	e.pressure = append(e.pressure, mach.PortUse{Ports: ports, Cycles: cycles})
}

// busiest returns the set of units with the most work, among those in use and the unions of two that overlap.
func (e *Estimator) busiest() (most float64, busiest mach.PortSet) {
	for i, first := range e.pressure {
		for _, second := range e.pressure[:i+1] {
			if first.Ports&second.Ports == 0 {
				continue
			}
			ports := first.Ports | second.Ports
			if cycles := cpumodel.Pressure(e.pressure, ports); cycles > most {
				most, busiest = cycles, ports
			}
		}
	}
	return most, busiest
}
