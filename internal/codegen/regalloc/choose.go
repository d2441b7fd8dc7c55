package regalloc

import (
	"math"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// Costs are in executions of a load, a store or a move, for each call of the function.
const (
	// saveCost is that of first using a register that must be saved: less than two, as other values may follow.
	saveCost = 1
	// rematCost is that of repeating a definition, beside a reload's 1.
	rematCost = 0.6
	// nudge decides between registers that are otherwise as good.
	nudge    = 1.0 / 1024
	infinite = math.MaxFloat32
)

// maxGoalHops bounds the chain of phis that is followed in search of a hint.
const maxGoalHops = 6

// wish is what a value wants of a register.
type wish struct {
	class, limit mach.Class
	hint         mach.Reg
	pull         float32 // what hint saves
	exposure     float32 // what a register that calls destroy costs
	avoid        uint64
	last         position
}

// wishOf returns what v wants where it is defined.
func (a *Allocator) wishOf(v *value, limit mach.Class) wish {
	w := wish{class: v.class, limit: limit, avoid: v.avoid, last: v.last}
	if v.calls > 0 {
		w.exposure = a.exposure(v)
	}
	if v.pull > 0 {
		a.followGoals(v, &w)
	}
	return w
}

// exposure estimates the stores and reloads that calls cost a value in a register that they destroy.
func (a *Allocator) exposure(v *value) float32 {
	reloads := min(v.calls, v.weight)
	switch {
	case v.remat:
		return reloads * rematCost
	case v.clean:
		return reloads
	}
	return reloads + min(v.calls, a.blocks[v.block].frequency)
}

// followGoals finds the register in which v, or what is made of it, is wanted.
func (a *Allocator) followGoals(v *value, w *wish) {
	w.pull = v.pull
	offset := 0
	for range maxGoalHops {
		offset += int(v.offset)
		reg := v.fixed
		if v.goal != 0 {
			v = &a.values[v.goal]
			if v.home == mach.NoReg && !v.isPhi {
				a.reserveTuple(v)
			}
			if reg = v.home; reg == mach.NoReg {
				w.avoid |= v.avoid
				w.exposure = max(w.exposure, min(a.exposure(v), w.pull+saveCost*nudge))
				continue
			}
		}
		if hint := int(reg) + offset; reg != mach.NoReg && hint < mach.MaxUnits {
			w.hint = mach.Reg(hint)
		}
		return
	}
}

// reserveTuple chooses the register of a Join when the first of its parts is defined.
func (a *Allocator) reserveTuple(v *value) {
	w := a.wishOf(v, 0)
	if reg, _ := a.pickFree(&w, nil); reg != mach.NoReg {
		v.home = reg
		a.promise(reg, int(v.units), promise{a.pos, v.def})
	}
}

// reloadWish returns what v wants when it comes back into a register.
func (a *Allocator) reloadWish(v *value, limit mach.Class) wish {
	if v.next == dead {
		return wish{class: v.class, limit: limit, last: a.pos}
	}
	w := a.wishOf(v, limit)
	if loop := a.block.loop; loop != ir.NoBlock && v.def < a.blocks[loop].start || w.hint == mach.NoReg {
		w.hint, w.pull = v.home, a.frequency/2
	}
	return w
}

// pickFree returns the best free register outside blocked, which may be nil, and what it costs.
func (a *Allocator) pickFree(w *wish, blocked *mach.RegSet) (best mach.Reg, least float32) {
	class := &a.file.classes[w.class]
	least = infinite
	if r := w.hint; class.firsts.Has(r) && a.isOpen(w, class, r, blocked) {
		if best, least = r, a.priceOf(w, class, r)-w.pull; least <= 0 {
			return best, least
		}
	}
	for _, r := range class.regs {
		if a.owner[r] != 0 || !a.isOpen(w, class, r, blocked) {
			continue
		}
		cost := a.priceOf(w, class, r)
		if p := a.promises[r]; a.pos < p.until && w.last > p.from {
			cost += a.frequency / 2
		}
		if cost < least {
			if best, least = r, cost; cost == 0 {
				break
			}
		}
	}
	return best, least
}

func (a *Allocator) isOpen(w *wish, class *classInfo, r mach.Reg, blocked *mach.RegSet) bool {
	return a.isFree(r, class.units) && (blocked == nil || !blocked.HasAny(r, class.units)) &&
		(w.limit == 0 || a.file.classes[w.limit].firsts.Has(r))
}

func (a *Allocator) priceOf(w *wish, class *classInfo, r mach.Reg) (cost float32) {
	if !class.kept.Has(r) {
		cost = w.exposure
	} else if w.exposure == 0 {
		cost = a.frequency * nudge
	}
	if a.file.source.Saved.Has(r) && !a.f.Frame.Used.Has(r) {
		cost += saveCost
	}
	if w.avoid>>(r%64)&1 != 0 {
		cost += a.frequency
	}
	return cost
}

// pickVictim returns the register outside blocked whose values are least worth keeping, and that worth.
func (a *Allocator) pickVictim(w *wish, blocked *mach.RegSet) (best mach.Reg, least float32) {
	class := &a.file.classes[w.class]
	least = infinite
	for _, r := range class.regs {
		if blocked.HasAny(r, class.units) || w.limit != 0 && !a.file.classes[w.limit].firsts.Has(r) {
			continue
		}
		loss, previous := float32(0), mach.VReg(0)
		for _, o := range a.owner[r:][:class.units] {
			if o != 0 && o != previous {
				loss += a.worth(&a.values[o])
			}
			previous = o
		}
		if r == w.hint {
			loss *= hintedVictim
		}
		if loss < least || best == mach.NoReg {
			best, least = r, loss
		}
	}
	return best, least
}

// hintedVictim discounts the loss of a value whose register is the one that is wanted.
const hintedVictim = 0.7

// pick returns a register outside blocked, and vacates it.
func (a *Allocator) pick(w *wish, blocked *mach.RegSet) mach.Reg {
	reg, _ := a.pickFree(w, blocked)
	if reg == mach.NoReg {
		if reg, _ = a.pickVictim(w, blocked); reg == mach.NoReg {
			ir.Refuse(a.inst, "an instruction needs more %s registers than there are", a.file.source.Classes[w.class].Name)
		}
		a.vacate(reg, a.file.classes[w.class].units)
	}
	return reg
}

// blockDistance is the instructions that are taken to lie between a block's end and a use that runs as often.
const blockDistance = 12

// worth returns what it costs to take v out of its register, for each instruction that the register is then free.
func (a *Allocator) worth(v *value) float32 {
	if v.next == dead {
		return 0
	}
	cost, distance := a.frequency, float32(v.next-a.pos)
	if v.next == liveOut {
		demand := max(a.demand(v), a.frequency*nudge)
		cost = min(cost, demand)
		distance = float32(a.block.end-a.pos) + blockDistance*a.frequency/demand
	}
	switch {
	case v.remat:
		cost *= rematCost
	case !v.clean:
		cost += min(a.frequency, a.blocks[v.block].frequency)
	}
	return cost / (distance + 1)
}

// demand returns the frequency of the uses that v has ahead in other blocks. Those beyond the current loop
// need only one reload for each time that it is entered.
func (a *Allocator) demand(v *value) float32 {
	if a.block.loop == ir.NoBlock {
		_, later := a.weightAround(v, a.pos, a.pos)
		return later
	}
	loop, from := &a.blocks[a.block.loop], a.pos
	if v.def < loop.start {
		from = loop.start
	}
	within, later := a.weightAround(v, from, a.loopEnd(a.block.loop))
	return within + min(later, loop.entryRate)
}
