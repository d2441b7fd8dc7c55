package estimate

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// chains follows dependences through registers, flags and memory, on a machine with unlimited units.
type chains struct {
	ready   []int // by key: when each register's value arrives; that of the flags is at NoReg
	before  []int
	written []bool // by key
	cells   []cell
	last    int
}

// cell is memory at a fixed address, such as a spill slot, to which something was stored.
type cell struct {
	place
	ready int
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

// measure returns the latency of one run of the steps and, if they repeat, what each further run adds.
func (c *chains) measure(steps []step, model *mach.Model, repeats bool) (latency, carried float64) {
	c.ready, c.written, c.cells, c.last = ir.Resize(c.ready, mach.MaxUnits), ir.Resize(c.written, mach.MaxUnits), c.cells[:0], 0
	for _, s := range steps {
		for _, o := range s.Operands {
			if missing := key(o) + 1 - len(c.ready); missing > 0 && o.Role != mach.Literal {
				c.ready, c.written = append(c.ready, make([]int, missing)...), append(c.written, make([]bool, missing)...)
			}
			if o.IsDef() {
				c.written[key(o)] = true
			}
		}
	}
	c.run(steps, model)
	if latency = float64(c.last); !repeats {
		return latency, 0
	}
	// A chain may pass through several registers before it closes, so the growth is taken over two runs.
	// It is taken for each register, since a long chain that starts afresh would hide a short one that does not.
	c.run(steps, model)
	c.before = append(c.before[:0], c.ready...)
	c.run(steps, model)
	c.run(steps, model)
	for r, ready := range c.ready {
		carried = max(carried, float64(ready-c.before[r])/2)
	}
	return latency, carried
}

func (c *chains) run(steps []step, model *mach.Model) {
	for i := range steps {
		s := &steps[i]
		address, operands := 0, 0
		for _, o := range s.Operands {
			switch o.Role {
			case mach.Use:
				operands = max(operands, c.ready[key(o)])
			case mach.Base, mach.Index:
				address = max(address, c.ready[key(o)])
			}
		}
		if s.ReadsFlags {
			operands = max(operands, c.ready[mach.NoReg])
		}
		done := max(address+s.LoadLatency, operands) + s.Latency - s.LoadLatency
		if s.Traits&(mach.Loads|mach.Stores) != 0 {
			done = c.access(s, done, model)
		}
		for _, o := range s.Operands {
			if o.IsDef() {
				c.ready[key(o)] = done
			}
		}
		if s.SetsFlags {
			c.ready[mach.NoReg] = done
		}
		c.last = max(c.last, done)
	}
}

// access returns when an instruction is done, given the stores before it, and records its own.
func (c *chains) access(s *step, done int, model *mach.Model) int {
	at := place{disp: s.Disp, ref: s.Ref}
	if base := s.Operand(mach.Base); base != nil {
		at.base = key(*base)
	}
	if s.Operand(mach.Index) != nil || c.written[at.base] {
		return done
	}
	i := slices.IndexFunc(c.cells, func(stored cell) bool { return stored.place == at })
	if i >= 0 && s.Traits&mach.Loads != 0 {
		done = max(done, c.cells[i].ready+max(model.Forward, s.Latency)-1)
	}
	switch {
	case s.Traits&mach.Stores == 0:
	case i >= 0:
		c.cells[i].ready = done
	case len(c.cells) < maxCells:
		c.cells = append(c.cells, cell{at, done})
	}
	return done
}
