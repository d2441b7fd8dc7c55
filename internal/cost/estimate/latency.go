package estimate

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// chains follows dependences through registers, flags and memory, on a machine with unlimited units.
type chains struct {
	ready   []arrival // by key: each register's value; that of the flags is at NoReg
	before  []arrival
	written []bool // by key
	cells   []cell
	last    int32
	// waiting is the sum of the times at which the micro-ops could start.
	waiting int
	// trail has, for each run of each step so far, the operand that it waited for longest.
	trail []arrival
	// slowest is the register whose arrival each run delays most.
	slowest int
}

// arrival is when a value is ready, and what made it: 1 + an index into the trail, or 0 for nothing.
type arrival struct{ time, maker int32 }

func later(a, b arrival) arrival {
	if b.time > a.time {
		return b
	}
	return a
}

// cell is memory at a fixed address, such as a spill slot, to which something was stored.
type cell struct {
	place
	ready arrival
}

type place struct {
	base int // its key
	disp int32
	ref  mach.Ref
}

// key numbers the physical registers, and after them the virtual ones of a target that keeps those.
func key(o mach.Operand) int {
	if o.Reg == mach.NoReg && o.VReg != 0 {
		return mach.MaxUnits + int(o.VReg)
	}
	return int(o.Reg)
}

// maxCells bounds the search for a store that a load depends on.
const maxCells = 64

// measure finds the latency of one run of the steps and, if they repeat, what each further run adds.
func (c *chains) measure(cost *Cost, steps []step, model *mach.Model, repeats bool) {
	c.start(steps)
	c.run(steps, model)
	cost.Latency = float64(c.last)
	if !repeats {
		return
	}
	// Once the window is full, an iteration takes no longer than if it ran by itself.
	cost.Waiting = min(float64(c.waiting), cost.Latency*float64(model.Window))
	// A chain may pass through several registers before it closes, so the growth is taken over two runs.
	// It is taken for each register, since a long chain that starts afresh would hide a short one that does not.
	c.run(steps, model)
	c.before = append(c.before[:0], c.ready...)
	c.run(steps, model)
	c.run(steps, model)
	for r, ready := range c.ready {
		if growth := float64(ready.time-c.before[r].time) / 2; growth > cost.Carried {
			cost.Carried, c.slowest = growth, r
		}
	}
}

func (c *chains) start(steps []step) {
	keys := 1
	for i := range steps {
		for _, o := range steps[i].Operands {
			if o.Role != mach.Literal {
				keys = max(keys, key(o)+1)
			}
		}
	}
	c.ready, c.written = ir.Resize(c.ready, keys), ir.Resize(c.written, keys)
	c.cells, c.trail, c.last, c.waiting, c.slowest = c.cells[:0], c.trail[:0], 0, 0, 0
	for i := range steps {
		for _, o := range steps[i].Operands {
			if o.IsDef() && steps[i].weight >= usualWeight {
				c.written[key(o)] = true
			}
		}
	}
}

func (c *chains) run(steps []step, model *mach.Model) {
	for i := range steps {
		s := &steps[i]
		if s.weight < usualWeight {
			c.trail = append(c.trail, arrival{})
			continue
		}
		cause, time := c.operands(s)
		stored := c.cellOf(s)
		if stored != nil && s.Traits&mach.Loads != 0 && stored.ready.maker != 0 {
			if forwarded := stored.ready.time + int32(max(model.Forward, s.Latency)) - 1; forwarded > time {
				cause, time = stored.ready, forwarded
			}
		}
		c.trail = append(c.trail, cause)
		done := arrival{time, int32(len(c.trail))}
		for _, o := range s.Operands {
			if o.IsDef() {
				c.ready[key(o)] = done
			}
		}
		if s.SetsFlags {
			c.ready[mach.NoReg] = done
		}
		if stored != nil && s.Traits&mach.Stores != 0 {
			stored.ready = done
		}
		c.last = max(c.last, time)
		if len(s.Uses) > 0 {
			c.waiting += int(time) - (s.Latency - s.LoadLatency)
		}
	}
}

// operands returns the register that a step waits for longest, and when the step is done if that is all.
func (c *chains) operands(s *step) (cause arrival, done int32) {
	var address, values arrival
	for _, o := range s.Operands {
		switch {
		case o.Role == mach.Use || s.Merges && o.IsDef():
			values = later(values, c.ready[key(o)])
		case o.Role == mach.Base || o.Role == mach.Index:
			address = later(address, c.ready[key(o)])
		}
	}
	if s.ReadsFlags {
		values = later(values, c.ready[mach.NoReg])
	}
	if address.time+int32(s.LoadLatency) > values.time {
		return address, address.time + int32(s.Latency)
	}
	return values, values.time + int32(s.Latency-s.LoadLatency)
}

// cellOf returns the fixed address that a step stores to, or that it loads from after a store, or nil.
func (c *chains) cellOf(s *step) *cell {
	if s.Traits&(mach.Loads|mach.Stores) == 0 {
		return nil
	}
	at := place{disp: s.Disp, ref: s.Ref}
	if base := s.Operand(mach.Base); base != nil {
		at.base = key(*base)
	}
	if s.Operand(mach.Index) != nil || c.written[at.base] {
		return nil
	}
	if i := slices.IndexFunc(c.cells, func(stored cell) bool { return stored.place == at }); i >= 0 {
		return &c.cells[i]
	}
	if s.Traits&mach.Stores == 0 || len(c.cells) == maxCells {
		return nil
	}
	c.cells = append(c.cells, cell{place: at})
	return &c.cells[len(c.cells)-1]
}

// criticalParts returns the cycles that each step adds to the chain that measure found to be carried. It follows the
// chain back from its end, and counts the two runs before the last, in which it has no loose end.
func (c *chains) criticalParts(steps []step) []float64 {
	parts, n := make([]float64, len(steps)), int32(len(steps))
	for at := c.ready[c.slowest]; at.maker > n; at = c.trail[at.maker-1] {
		if at.maker <= 3*n {
			parts[(at.maker-1)%n] += float64(at.time - c.trail[at.maker-1].time)
		}
	}
	return parts
}
