package regalloc

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// planLoop chooses the registers at a loop's header. Its phis come first. An invariant, which is a value from
// outside, gets a register if the loads that this saves outweigh the reloads where the loop needs that register
// for something else. The edge into the loop then does the spills and reloads that a greedy walk would do inside:
//
//	                                 store a       (a is not used until after the loop)
//	loop:                            r1 = load k
//	    store a                  loop:
//	    r1 = load k      =>          use r1
//	    use r1
//	    r1 = load a
func (p *planner) planLoop(header ir.Block) {
	end := p.loopEnd(header)
	p.shortage.measure(&p.function, header)
	for _, in := range p.live.liveInto(header) {
		if p.values[in.value].scratch == noCandidate { // it is in memory, and may be worth loading
			p.candidates = append(p.candidates, candidate{value: in.value})
		}
	}
	for i := range p.candidates {
		p.candidates[i].gain = p.gainInLoop(&p.candidates[i], end)
	}
	p.candidates = slices.DeleteFunc(p.candidates, func(c candidate) bool { return c.gain <= 0 })
	slices.SortFunc(p.candidates, func(x, y candidate) int {
		return cmp.Or(cmp.Compare(y.gain, x.gain), cmp.Compare(x.value, y.value))
	})
	var taken admission
	for i := range p.candidates {
		p.admit(&p.candidates[i], &taken)
	}
	p.placeAdmitted(true)

	// Steer the body toward this same state, so that the back edge needs no moves.
	for _, c := range p.candidates {
		switch v := &p.values[c.value]; {
		case v.reg == mach.NoReg:
		case p.isOwnPhi(v):
			p.choose.reserve(v.reg, int(v.units), reservation{v.redefined, end})
		default:
			v.home = v.reg
		}
	}
}

// gainInLoop returns what a register at the header saves a value, in a loop that goes on until end.
func (p *planner) gainInLoop(c *candidate, end position) float32 {
	v, header := &p.values[c.value], p.block
	within, later := p.live.weightAround(v, header.start, end)
	if p.isOwnPhi(v) {
		if v.next == dead || v.untracked {
			return 0
		}
		// In memory it is stored on each trip too, and the next one waits for that.
		return max(v.weight-later, 0) + 2*header.frequency
	}
	// The ways in that do not have it in a register must load it: entryRate less present.
	if v.remat {
		return (within + c.present - header.entryRate) * rematCost
	}
	if c.dirty {
		within += c.present // the store that it is spared
	}
	// Where it is present, it is also spared a reload after the loop.
	return within + 2*c.present - header.entryRate
}

// admission counts the units that the candidates admitted so far take.
type admission struct {
	all, invariants                pressure
	preserved, preservedInvariants pressure // those of them that are to outlive calls
}

// admit decides whether a candidate gets a register, and whether a preserved one. The most gainful are asked first.
func (p *planner) admit(c *candidate, taken *admission) {
	v := &p.values[c.value]
	bank, units, isInvariant := v.bank, int32(v.units), !p.isOwnPhi(v)
	if taken.all[bank]+units > p.file.size[bank] {
		return
	}
	// In a register that calls destroy, an invariant is reloaded after them. A phi is stored before them too.
	callCost := p.shortage.calls
	if !isInvariant {
		callCost = 2 * min(callCost, v.calls)
	}
	c.wantsPreserved = callCost > 0 && p.deservesPreserved(c, callCost, taken)
	if isInvariant {
		cost := p.shortage.ofAny[bank][taken.invariants[bank]+units]
		if !c.wantsPreserved {
			cost = max(cost, callCost)
		}
		// Using it once a trip saves nothing over a reload at that use, which may be folded.
		breakEven := cost*(1+tieBreak) + p.block.entryRate*2*min(1, cost/p.frequency)
		if cost > 0 && c.gain <= breakEven {
			return
		}
		taken.invariants[bank] += units
	}
	if c.wantsPreserved {
		taken.preserved[bank] += units
		if isInvariant {
			taken.preservedInvariants[bank] += units
		}
	}
	taken.all[bank] += units
	c.admitted = true
}

// deservesPreserved reports whether a register that calls preserve is left, and pays off for a candidate.
func (p *planner) deservesPreserved(c *candidate, callCost float32, taken *admission) bool {
	v, entries := &p.values[c.value], p.block.entryRate
	class, bank, units := &p.file.classes[v.class], v.bank, int32(v.units)
	if taken.preserved[bank]+units > p.file.savedSize[bank] || class.preserved == (mach.RegSet{}) {
		return false
	}
	repaysMove := min(callCost, c.gain) > entries/2+saveCost/2
	if !class.preserved.Has(c.reg) && !repaysMove {
		return false
	}
	if p.isOwnPhi(v) {
		return true
	}
	// The loop's own values that cross calls want these registers too.
	costToOthers := p.shortage.ofPreserved[bank][taken.preservedInvariants[bank]+units]
	return costToOthers < min(callCost, c.gain-entries)
}

// tryStayingInLoop places a candidate where it arrives, if that register is good for the whole loop.
func (p *planner) tryStayingInLoop(c *candidate, v *value) {
	class := &p.file.classes[v.class]
	lostToCalls := c.wantsPreserved && !class.preserved.Has(c.reg)
	suits := class.firsts.Has(c.reg) && !lostToCalls && !holdsUnit(v.avoid, c.reg)
	if suits && p.regs.isFree(c.reg, class.units) {
		p.placeAt(c, v, c.reg)
	}
}

// adjustForLoop makes a candidate's request count only what happens in the loop and on the way into it.
func (p *planner) adjustForLoop(req *request, c *candidate, v *value) {
	req.callCost = 0
	if c.wantsPreserved {
		req.callCost = max(c.gain, 2*saveCost)
	}
	if !p.isOwnPhi(v) || req.hint == mach.NoReg {
		req.hint = c.reg
	}
	req.hintGain = p.block.entryRate
}

// shortage says what it costs a loop to keep invariants in registers.
type shortage struct {
	// ofAny[bank][n] is how often the loop needs a register that it would lack if invariants took n units.
	ofAny [maxBanks][]float32
	// ofPreserved is the same for the registers that calls preserve.
	ofPreserved [maxBanks][]float32
	// calls is the frequency of the trips that make a call.
	calls float32
}

// maxNesting is how many levels of inner loops count toward a loop's pressure, which keeps deep nests linear.
const maxNesting = 2

func (s *shortage) measure(fn *function, header ir.Block) {
	loop, file := &fn.blocks[header], fn.file
	s.calls = 0
	for bank := range maxBanks {
		// From no unit to one more than there are.
		s.ofAny[bank] = ir.Resize(s.ofAny[bank], int(file.size[bank])+2)
		s.ofPreserved[bank] = ir.Resize(s.ofPreserved[bank], int(file.savedSize[bank])+2)
	}
	maxDepth := fn.f.Blocks[header].Depth + maxNesting
	for i := loop.index; i < loop.index+loop.size; i++ {
		b := fn.order[i]
		if fn.f.Blocks[b].Depth > maxDepth {
			i += fn.blocks[b].size - 1 // skip the loop that it heads
		} else {
			s.addBlock(file, loop, &fn.blocks[b])
		}
	}
	for bank := range maxBanks {
		accumulate(s.ofAny[bank], loop.frequency)
		accumulate(s.ofPreserved[bank], loop.frequency)
	}
	s.calls = min(s.calls, loop.frequency)
}

// addBlock charges a block's frequency to the least number of invariants' units that leaves it short.
func (s *shortage) addBlock(file *registerFile, loop, block *blockInfo) {
	frequency := min(block.frequency, loop.frequency) // an inner loop makes room once, before it starts
	for bank, invariants := range loop.liveInPressure {
		room := file.size[bank] - max(block.pressure[bank]-invariants, 0)
		s.ofAny[bank][max(room+1, 0)] += frequency
		if block.calls > 0 {
			room = file.savedSize[bank] - max(block.callPressure[bank]-invariants, 0)
			s.ofPreserved[bank][max(room+1, 0)] += frequency
		}
	}
	if block.calls > 0 {
		s.calls += frequency
	}
}

// accumulate makes running sums. One reload on each trip is the most that a register at the header can cost.
func accumulate(costs []float32, limit float32) {
	sum := float32(0)
	for i, cost := range costs {
		sum += cost
		costs[i] = min(sum, limit)
	}
}
