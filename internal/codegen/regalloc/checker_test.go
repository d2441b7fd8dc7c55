package regalloc_test

import (
	"fmt"
	"maps"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// The checker runs allocated code on symbols: each place holds the names of the values that it is sure to hold.
// It knows nothing of the allocator, and learns what that added by standing between it and the target.

// token is one unit of a value.
type token struct {
	value mach.VReg
	unit  int
}

// place is a unit of the registers, or of a spill slot.
type place struct {
	slot int // -1 for the registers
	unit int
}

type fact struct {
	token
	place
}

// anywhere is the place of an undefined value.
var anywhere = place{slot: -2}

type state map[fact]bool

// transfer is an instruction that the target made for the allocator.
type transfer struct {
	to, from mach.Reg // NoReg for the instruction's slot
	units    int
	swaps    bool
}

type checker struct {
	mach.Target
	mach.Mover
	f         *mach.Func
	original  map[*mach.Inst][]mach.Operand
	phis      [][]mach.Phi
	arriving  map[ir.Block][]mach.Operand // parameters, and what a landing pad receives
	same      map[token]token             // what copies, joins and splits make equal
	remats    map[string]mach.VReg
	undefined map[mach.VReg]bool
	transfers map[*mach.Inst]transfer
	folded    map[*mach.Inst]mach.VReg
}

func (c *checker) units(class mach.Class) int { return c.Info().Registers.Classes[class].Units }

func (c *checker) record(in *mach.Inst, t transfer) *mach.Inst {
	c.transfers[in] = t
	return in
}

func (c *checker) Move(f *mach.Func, class mach.Class, to, from mach.Reg) *mach.Inst {
	return c.record(c.Mover.Move(f, class, to, from), transfer{to, from, c.units(class), false})
}

func (c *checker) Swap(f *mach.Func, class mach.Class, a, b mach.Reg) *mach.Inst {
	return c.record(c.Mover.Swap(f, class, a, b), transfer{a, b, c.units(class), true})
}

func (c *checker) Spill(f *mach.Func, class mach.Class, slot mach.Ref, from mach.Reg) *mach.Inst {
	return c.record(c.Mover.Spill(f, class, slot, from), transfer{from: from, units: c.units(class)})
}

func (c *checker) Reload(f *mach.Func, class mach.Class, to mach.Reg, slot mach.Ref) *mach.Inst {
	return c.record(c.Mover.Reload(f, class, to, slot), transfer{to: to, units: c.units(class)})
}

func (c *checker) FoldLoad(f *mach.Func, in *mach.Inst, i int, from mach.Ref, size int) bool {
	value := in.Operands[i].VReg
	done := c.Mover.FoldLoad(f, in, i, from, size)
	if done && from.Kind == mach.SlotRef {
		c.folded[in] = value
	}
	return done
}

func rematKey(in *mach.Inst) string {
	return fmt.Sprint(in.Op, in.Size, in.Form, in.Imm, in.Disp, in.Ref)
}

// watch notes f as it is before allocation.
func watch(f *mach.Func) *checker {
	c := &checker{
		Target: f.Target, Mover: f.Target.(mach.Mover), f: f,
		original:  map[*mach.Inst][]mach.Operand{},
		same:      map[token]token{},
		remats:    map[string]mach.VReg{},
		undefined: map[mach.VReg]bool{0: true},
		transfers: map[*mach.Inst]transfer{},
		folded:    map[*mach.Inst]mach.VReg{},
		arriving:  map[ir.Block][]mach.Operand{},
	}
	f.Target = c
	for r, info := range f.VRegs {
		if info.Remat == nil {
			continue
		} else if first, ok := c.remats[rematKey(info.Remat)]; ok {
			c.equate(mach.VReg(r), 0, first, 0, c.size(mach.VReg(r)))
		} else {
			c.remats[rematKey(info.Remat)] = mach.VReg(r)
		}
		c.undefined[mach.VReg(r)] = info.Remat.Op == mach.Define
	}
	for id, b := range f.Blocks {
		if c.phis = append(c.phis, nil); len(b.Preds) > 1 {
			c.phis[id] = slices.Clone(b.Phis)
		}
		for _, phi := range b.Phis[len(c.phis[id]):] {
			c.equate(phi.Def, 0, phi.Args[0], 0, c.size(phi.Def))
		}
		for _, in := range b.Insts {
			if in.Op == mach.Define && len(in.Operands) > 0 && in.Operands[0].Reg != mach.NoReg {
				c.arriving[ir.Block(id)] = slices.Clone(in.Operands)
			} else if !c.noteCopy(in) && (len(in.Operands) == 0 || f.VRegs[in.Operands[0].VReg].Remat != in) {
				c.original[in] = slices.Clone(in.Operands)
			}
		}
	}
	return c
}

func (c *checker) size(r mach.VReg) int {
	if r == 0 {
		return 0
	}
	return c.units(c.f.VRegs[r].Class)
}

func (c *checker) equate(to mach.VReg, toUnit int, from mach.VReg, fromUnit, units int) {
	for i := range units {
		c.same[token{to, toUnit + i}] = token{from, fromUnit + i}
	}
}

func (c *checker) noteCopy(in *mach.Inst) bool {
	ops, at := in.Operands, int(in.Imm)
	switch in.Op {
	case mach.Copy, mach.Join:
		for _, o := range ops[1:] {
			c.equate(ops[0].VReg, at, o.VReg, 0, c.size(o.VReg))
			at += c.size(o.VReg)
		}
		for ; at < c.size(ops[0].VReg); at++ {
			c.equate(ops[0].VReg, at, 0, 0, 1) // what the parts leave unfilled is undefined
		}
	case mach.Split:
		for _, o := range ops[:len(ops)-1] {
			c.equate(o.VReg, 0, ops[len(ops)-1].VReg, at, c.size(o.VReg))
			at += c.size(o.VReg)
		}
	case mach.Insert:
		c.equate(ops[0].VReg, 0, ops[1].VReg, 0, c.size(ops[0].VReg))
		c.equate(ops[0].VReg, at, ops[2].VReg, 0, c.size(ops[2].VReg))
	default:
		return false
	}
	return true
}

func (c *checker) name(r mach.VReg, unit int) token {
	t := token{r, unit}
	for next, ok := c.same[t]; ok; next, ok = c.same[t] {
		t = next
	}
	return t
}

func (c *checker) holds(s state, r mach.VReg, at place) bool {
	for i := range c.size(r) {
		t := c.name(r, i)
		if !c.undefined[t.value] && !s[fact{t, anywhere}] && !s[fact{t, place{at.slot, at.unit + i}}] {
			return false
		}
	}
	return true
}

func (s state) drop(where func(fact) bool) {
	maps.DeleteFunc(s, func(f fact, _ bool) bool { return where(f) })
}

func (p place) covers(other place, units int) bool {
	return other.slot == p.slot && other.unit >= p.unit && other.unit < p.unit+units
}

func (c *checker) define(s state, r mach.VReg, reg mach.Reg) {
	at := place{-1, int(reg)}
	s.drop(func(f fact) bool {
		return at.covers(f.place, max(1, c.size(r))) || f.value == r && c.f.VRegs[r].Remat == nil
	})
	for i := range c.size(r) {
		s[fact{c.name(r, i), place{-1, int(reg) + i}}] = true
	}
}

func (s state) move(in *mach.Inst, t transfer) {
	at := func(r mach.Reg) place {
		if r == mach.NoReg {
			return place{int(in.Ref.Index), 0}
		}
		return place{-1, int(r)}
	}
	to, from := at(t.to), at(t.from)
	var moved []fact
	for f := range s {
		if from.covers(f.place, t.units) {
			moved = append(moved, fact{f.token, place{to.slot, to.unit + f.place.unit - from.unit}})
		} else if t.swaps && to.covers(f.place, t.units) {
			moved = append(moved, fact{f.token, place{from.slot, from.unit + f.place.unit - to.unit}})
		}
	}
	s.drop(func(f fact) bool { return to.covers(f.place, t.units) || t.swaps && from.covers(f.place, t.units) })
	for _, f := range moved {
		s[f] = true
	}
}

// step runs an instruction, and returns what is wrong with it.
func (c *checker) step(s state, in *mach.Inst) error {
	before, isOriginal := c.original[in]
	if t, ok := c.transfers[in]; ok {
		s.move(in, t)
		return nil
	} else if !isOriginal && in.Op != mach.Jump && len(in.Operands) > 0 {
		value, ok := c.remats[rematKey(in)]
		if !ok {
			return fmt.Errorf("%+v is neither a move nor a constant", *in)
		}
		c.define(s, value, in.Operands[0].Reg)
		return nil
	}
	err := c.checkOperands(s, in, before)
	if regs := &c.Info().Registers; in.Clobbers != nil {
		s.drop(func(f fact) bool {
			r := mach.Reg(f.place.unit)
			if f.slot != -1 {
				return false
			}
			isWide := regs.Classes[c.f.VRegs[f.value].Class].Bytes > regs.HalfBytes
			return in.Clobbers.Has(r) || in.Traits&mach.Calls != 0 && regs.HalfSaved.Has(r) && isWide
		})
	}
	for _, o := range in.Operands {
		if o.IsDef() {
			c.define(s, o.VReg, o.Reg)
		}
	}
	return err
}

func (c *checker) checkOperands(s state, in *mach.Inst, before []mach.Operand) error {
	if value, ok := c.folded[in]; ok && !c.holds(s, value, place{int(in.Ref.Index), 0}) {
		return fmt.Errorf("%+v reads v%d from a slot that lacks it", *in, value)
	}
	for _, o := range before {
		isSame := func(now mach.Operand) bool { return now.VReg == o.VReg && now.Reg == o.Reg }
		if o.Reg != mach.NoReg && !slices.ContainsFunc(in.Operands, isSame) {
			return fmt.Errorf("%+v lost the fixed register of v%d", *in, o.VReg)
		}
	}
	for _, o := range in.Operands {
		overlaps := func(use mach.Operand) bool {
			return !use.IsDef() && use.VReg != 0 &&
				use.Reg < o.Reg+mach.Reg(c.size(o.VReg)) && o.Reg < use.Reg+mach.Reg(c.size(use.VReg))
		}
		switch {
		case o.VReg == 0:
		case !o.IsDef() && !c.holds(s, o.VReg, place{-1, int(o.Reg)}):
			return fmt.Errorf("%+v reads v%d from a register that lacks it", *in, o.VReg)
		case o.Tie != 0 && in.Operands[o.Tie-1].Reg != o.Reg:
			return fmt.Errorf("%+v breaks a tie", *in)
		case o.Role == mach.EarlyDef && o.Tie == 0 && slices.ContainsFunc(in.Operands, overlaps):
			return fmt.Errorf("%+v overwrites an operand early", *in)
		case o.Limit != 0 && !slices.Contains(c.Info().Registers.Classes[o.Limit].Regs, o.Reg):
			return fmt.Errorf("%+v has v%d outside its class", *in, o.VReg)
		}
	}
	return nil
}

// across returns the state after the phis at the end of an edge.
func (c *checker) across(s state, edge ir.Edge) state {
	next := maps.Clone(s)
	if int(edge.Block) >= len(c.phis) {
		return next
	}
	for _, phi := range c.phis[edge.Block] {
		next.drop(func(f fact) bool { return f.value == phi.Def })
	}
	for _, phi := range c.phis[edge.Block] {
		for i := range c.size(phi.Def) {
			arg := c.name(phi.Args[edge.Index], i)
			if c.undefined[arg.value] {
				next[fact{token{phi.Def, i}, anywhere}] = true
			}
			for f := range s {
				if f.token == arg {
					next[fact{token{phi.Def, i}, f.place}] = true
				}
			}
		}
	}
	return next
}

func meet(a, b state) state {
	both := state{}
	for _, pair := range [...][2]state{{a, b}, {b, a}} {
		for f := range pair[0] {
			if pair[1][f] || pair[1][fact{f.token, anywhere}] {
				both[f] = true
			}
		}
	}
	return both
}

// check returns the first fault in the allocated code.
func (c *checker) check() (fault error) {
	entries := map[ir.Block]state{ir.Entry: {}}
	for changed := true; changed; {
		changed, fault = false, nil
		for _, b := range c.f.Order {
			if entries[b] == nil {
				continue
			}
			s := maps.Clone(entries[b])
			for _, o := range c.arriving[b] {
				c.define(s, o.VReg, o.Reg)
			}
			for _, in := range c.f.Blocks[b].Insts {
				if err := c.step(s, in); err != nil && fault == nil {
					fault = fmt.Errorf("in block %d: %w", b, err)
				}
			}
			for _, edge := range c.f.Blocks[b].Succs {
				next, known := c.across(s, edge), entries[edge.Block]
				if known != nil {
					next = meet(known, next)
				}
				if known == nil || !maps.Equal(known, next) {
					entries[edge.Block], changed = next, true
				}
			}
		}
	}
	return fault
}
