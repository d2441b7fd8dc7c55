package regalloc

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// maxNesting is how many levels of inner loops count toward a loop's pressure, which keeps deep nests linear.
const maxNesting = 2

// enterLoop chooses the registers at a loop's header. Its phis come first. A value from outside gets a register
// if the loads that this saves outweigh the reloads where the loop needs that register for something else.
func (a *Allocator) enterLoop(header ir.Block) {
	info, end := a.block, a.loopEnd(header)
	calls := a.measureCrowding(header)
	for _, in := range a.liveInto(header) {
		if v := &a.values[in.value]; v.scratch < 0 {
			a.candidates = append(a.candidates, candidate{value: in.value})
		}
	}
	for i := range a.candidates {
		a.candidates[i].gain = a.gainInLoop(&a.candidates[i], end)
	}
	a.candidates = slices.DeleteFunc(a.candidates, func(c candidate) bool { return c.gain <= 0 })
	slices.SortFunc(a.candidates, func(x, y candidate) int { return cmp.Or(cmp.Compare(y.gain, x.gain), cmp.Compare(x.value, y.value)) })
	a.admit(calls)
	a.seat(true)
	for _, c := range a.candidates {
		switch v := &a.values[c.value]; {
		case v.reg == mach.NoReg:
		case v.def == info.start:
			a.promise(v.reg, int(v.units), promise{v.wanted, end})
		default:
			v.home = v.reg
		}
	}
}

// gainInLoop returns what a register at the header saves a value.
func (a *Allocator) gainInLoop(c *candidate, end position) float32 {
	v, info := &a.values[c.value], a.block
	within, later := a.weightAround(v, info.start, end)
	if v.def == info.start {
		if v.next == dead || v.pinned {
			return 0
		}
		// In memory it is stored on each trip too, and the next one waits for that.
		return max(v.weight-later, 0) + 2*info.frequency
	}
	if v.remat {
		return (within + c.present - info.entryRate) * rematCost
	}
	if c.dirty {
		within += c.present
	}
	return within + 2*c.present - info.entryRate
}

// measureCrowding sets crowding[bank][n] to how often a trip needs a register that it would lack if values from
// outside took n units, and callCrowd to the same for the registers that calls preserve. It returns the
// frequency of the loop's calls.
func (a *Allocator) measureCrowding(header ir.Block) (calls float32) {
	info, file := a.block, &a.file
	for bank := range maxBanks {
		a.crowding[bank] = ir.Resize(a.crowding[bank], int(file.size[bank])+2)
		a.callCrowd[bank] = ir.Resize(a.callCrowd[bank], int(file.savedSize[bank])+2)
	}
	depth := a.f.Blocks[header].Depth + maxNesting
	for i := info.index; i < info.index+info.size; i++ {
		b := a.order[i]
		inner := &a.blocks[b]
		if a.f.Blocks[b].Depth > depth {
			i += inner.size - 1
			continue
		}
		frequency := min(inner.frequency, info.frequency)
		for bank, outside := range info.through {
			room := file.size[bank] - max(inner.pressure[bank]-outside, 0)
			a.crowding[bank][max(room+1, 0)] += frequency
			if inner.calls > 0 {
				room = file.savedSize[bank] - max(inner.callPressure[bank]-outside, 0)
				a.callCrowd[bank][max(room+1, 0)] += frequency
			}
		}
		if inner.calls > 0 {
			calls += frequency
		}
	}
	for bank := range maxBanks {
		accumulate(a.crowding[bank], info.frequency)
		accumulate(a.callCrowd[bank], info.frequency)
	}
	return min(calls, info.frequency)
}

// accumulate makes running sums. One reload on each trip is the most that a register at the header can cost.
func accumulate(costs []float32, limit float32) {
	sum := float32(0)
	for i, cost := range costs {
		sum += cost
		costs[i] = min(sum, limit)
	}
}

// admit decides, from the dearest candidate down, which get registers and which of those get preserved ones.
func (a *Allocator) admit(calls float32) {
	var all, outside, kept, keptOutside pressure
	entries := a.block.entryRate
	for i := range a.candidates {
		c := &a.candidates[i]
		v := &a.values[c.value]
		bank, units, phi := v.bank, int32(v.units), v.def == a.pos
		if all[bank]+units > a.file.size[bank] {
			continue
		}
		exposure := calls
		if phi {
			exposure = 2 * min(calls, v.calls)
		}
		class := &a.file.classes[v.class]
		if exposure > 0 && kept[bank]+units <= a.file.savedSize[bank] && class.kept != (mach.RegSet{}) {
			c.wantsKept = class.kept.Has(c.reg) || min(exposure, c.gain) > entries/2+saveCost/2
			if c.wantsKept && !phi {
				c.wantsKept = a.callCrowd[bank][keptOutside[bank]+units] < min(exposure, c.gain-entries)
			}
		}
		if !phi {
			cost := a.crowding[bank][outside[bank]+units]
			if !c.wantsKept {
				cost = max(cost, exposure)
			}
			// Using it once a trip saves nothing over a reload at that use, which may be folded.
			if cost > 0 && c.gain <= cost*(1+nudge)+entries*2*min(1, cost/a.frequency) {
				continue
			}
			outside[bank] += units
		}
		if c.wantsKept {
			if kept[bank] += units; !phi {
				keptOutside[bank] += units
			}
		}
		all[bank] += units
		c.admitted = true
	}
}
