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
	// tieBreak decides between choices that are otherwise as good.
	tieBreak = 1.0 / 1024
	infinite = math.MaxFloat32
)

// chooser is the assigner's cost model: it says which register suits a value, and which value to evict.
// It moves no value, and any answer that it gives yields correct code.
type chooser struct {
	*walk
	reservations [mach.MaxUnits]reservation
	reserved     []mach.Reg // the units that have one
}

// reservation says that from one position to another a unit is better left to a value that is yet to be defined.
type reservation struct{ from, until position }

func (c *chooser) reset(w *walk) {
	for _, u := range c.reserved {
		c.reservations[u] = reservation{}
	}
	c.walk, c.reserved = w, c.reserved[:0]
}

func (c *chooser) reserve(reg mach.Reg, units int, r reservation) {
	for u := reg; u < reg+mach.Reg(units); u++ {
		if c.reservations[u] == (reservation{}) {
			c.reserved = append(c.reserved, u)
		}
		c.reservations[u] = r
	}
}

// request is what a value needs and wants of a register.
type request struct {
	class    mach.Class
	limit    mach.Class // if set, the register must be of this class too
	hint     mach.Reg
	hintGain float32  // what hint saves
	callCost float32  // what a register that calls destroy costs
	avoid    uint64   // as in value
	last     position // until when it needs the register
}

// requestFor returns what v wants where it is defined. It may reserve a register for a Join that v is a part of.
func (c *chooser) requestFor(v *value, limit mach.Class) request {
	req := request{class: v.class, limit: limit, avoid: v.avoid, last: v.last}
	if v.calls > 0 {
		req.callCost = c.callCost(v)
	}
	if v.hintGain > 0 {
		c.resolveHint(v, &req)
	}
	return req
}

// requestForReload returns what v wants when it comes back into a register.
func (c *chooser) requestForReload(v *value, limit mach.Class) request {
	if v.next == dead {
		return request{class: v.class, limit: limit, last: c.pos}
	}
	req := c.requestFor(v, limit)
	loop := c.block.loop
	isInvariant := loop != ir.NoBlock && v.def < c.blocks[loop].start
	if isInvariant || req.hint == mach.NoReg {
		// Other paths, and the loop's header, most likely have it at home. There the edge needs no move.
		req.hint, req.hintGain = v.home, c.frequency/2
	}
	return req
}

// callCost estimates the stores and reloads that calls cost a value in a register that they destroy.
func (c *chooser) callCost(v *value) float32 {
	reloads := min(v.calls, v.weight)
	switch {
	case v.remat:
		return reloads * rematCost
	case v.clean:
		return reloads
	}
	stores := min(v.calls, c.blocks[v.block].frequency)
	return reloads + stores
}

// maxPartnerHops bounds the chain of phis that is followed in search of a hint.
const maxPartnerHops = 6

// resolveHint finds the register in which v, or what is made of it, is wanted.
func (c *chooser) resolveHint(v *value, req *request) {
	req.hintGain = v.hintGain
	offset := 0
	for range maxPartnerHops {
		offset += int(v.offset)
		reg := v.fixed
		if v.partner != 0 {
			v = &c.values[v.partner]
			if v.home == mach.NoReg && !v.isPhi {
				c.reserveTuple(v)
			}
			reg = v.home
			if reg == mach.NoReg {
				// The phi will follow this value, so choose for it too. At worst a move parts the two.
				req.avoid |= v.avoid
				req.callCost = max(req.callCost, min(c.callCost(v), req.hintGain+saveCost*tieBreak))
				continue
			}
		}
		if hint := int(reg) + offset; reg != mach.NoReg && hint < mach.MaxUnits {
			req.hint = mach.Reg(hint)
		}
		return
	}
}

// reserveTuple chooses the register of a Join when the first of its parts is defined.
func (c *chooser) reserveTuple(v *value) {
	req := c.requestFor(v, 0)
	if reg, _ := c.bestFree(&req, nil); reg != mach.NoReg {
		v.home = reg
		c.reserve(reg, int(v.units), reservation{c.pos, v.def})
	}
}

// bestFree returns the best free register outside blocked, which may be nil, and what it costs.
// If there is none, it returns NoReg at an infinite cost.
func (c *chooser) bestFree(req *request, blocked *mach.RegSet) (best mach.Reg, least float32) {
	class := &c.file.classes[req.class]
	least = infinite
	if class.firsts.Has(req.hint) && c.isAvailable(req, class, req.hint, blocked) {
		best, least = req.hint, c.costOf(req, class, req.hint)-req.hintGain
		if least <= 0 {
			return best, least
		}
	}
	owner := &c.regs.owner
	anyFreeWillDo := class.units == 1 && blocked == nil && req.limit == 0 // the common case needs no more tests
	for _, reg := range class.regs {
		if owner[reg] != 0 || !anyFreeWillDo && !c.isAvailable(req, class, reg, blocked) {
			continue
		}
		cost := c.costOf(req, class, reg)
		if r := c.reservations[reg]; c.pos < r.until && req.last > r.from {
			cost += c.frequency / 2
		}
		if cost < least {
			best, least = reg, cost
			if cost == 0 {
				break
			}
		}
	}
	return best, least
}

// isAvailable reports whether reg, which is of the class requested, is free, not blocked and within the limit.
func (c *chooser) isAvailable(req *request, class *classInfo, reg mach.Reg, blocked *mach.RegSet) bool {
	if !c.regs.isFree(reg, class.units) || blocked != nil && blocked.HasAny(reg, class.units) {
		return false
	}
	return c.file.isWithin(req.limit, reg)
}

// costOf returns what a free register costs a value, apart from hints and reservations.
func (c *chooser) costOf(req *request, class *classInfo, reg mach.Reg) (cost float32) {
	if !class.preserved.Has(reg) {
		cost = req.callCost
	} else if req.callCost == 0 {
		cost = c.frequency * tieBreak // leave it to a value that crosses a call
	}
	if c.needsSaving(reg) {
		cost += saveCost
	}
	if holdsUnit(req.avoid, reg) {
		cost += c.frequency // for the move out of the way
	}
	return cost
}

// needsSaving reports whether using reg would add a save to the prologue.
func (c *chooser) needsSaving(reg mach.Reg) bool {
	return c.file.source.Saved.Has(reg) && !c.f.Frame.Used.Has(reg)
}

// holdsUnit reports whether a set of units modulo 64 has that of reg.
func holdsUnit(set uint64, reg mach.Reg) bool { return set>>(reg%64)&1 != 0 }

// hintedVictim discounts the eviction of a value whose register is the one that is wanted.
const hintedVictim = 0.7

// bestVictim returns the register outside blocked whose values cost least to evict, and that cost.
func (c *chooser) bestVictim(req *request, blocked *mach.RegSet) (best mach.Reg, least float32) {
	w := c.walk
	class := &w.file.classes[req.class]
	least = infinite
	for _, reg := range class.regs {
		if blocked.HasAny(reg, class.units) || !w.file.isWithin(req.limit, reg) {
			continue
		}
		cost, previous := float32(0), mach.VReg(0)
		for _, r := range w.regs.owner[reg:][:class.units] {
			if r != 0 && r != previous { // a value of several units counts once
				cost += c.evictionCost(&w.values[r])
			}
			previous = r
		}
		if reg == req.hint {
			cost *= hintedVictim
		}
		if cost < least || best == mach.NoReg {
			best, least = reg, cost
		}
	}
	return best, least
}

// blockDistance is the instructions that are taken to lie between a block's end and a use that runs as often.
const blockDistance = 12

// evictionCost returns what it costs to take v out of its register, for each instruction that the register is then
// free. Among values that cost the same to reload, the one with the farthest next use is the cheapest.
func (c *chooser) evictionCost(v *value) float32 {
	if v.next == dead {
		return 0
	}
	cost, distance := c.frequency, float32(v.next-c.pos)
	if v.next == liveOut {
		// The rarer the later uses, the cheaper is the reload, and the farther off it is taken to be.
		demand := max(c.demand(v), c.frequency*tieBreak)
		cost = min(cost, demand)
		distance = float32(c.block.end-c.pos) + blockDistance*c.frequency/demand
	}
	switch {
	case v.remat:
		cost *= rematCost
	case !v.clean:
		cost += min(c.frequency, c.blocks[v.block].frequency) // a store, here or at the definition
	}
	return cost / (distance + 1)
}

// demand returns the frequency of the uses that v has ahead in other blocks. Those beyond the current loop
// need only one reload for each time that it is entered.
func (c *chooser) demand(v *value) float32 {
	if c.block.loop == ir.NoBlock {
		_, later := c.live.weightAround(v, c.pos, c.pos)
		return later
	}
	loop, from := &c.blocks[c.block.loop], c.pos
	if v.def < loop.start {
		from = loop.start // the next trip comes to the earlier uses again
	}
	within, later := c.live.weightAround(v, from, c.loopEnd(c.block.loop))
	return within + min(later, loop.entryRate)
}
