package dwarf

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// A value in a register is followed through the finished code, forward from where it arrives or is defined. A move
// passes it on, and any other write ends it. Where paths join, a register holds what it holds on all of them.
//
//	                    %rdi  %rbx
//	movq %rdi, %rbx      n
//	call f               .     n      a caller's frame is looked at from within the call, which has overwritten %rdi
//	addl $1, %ebx        .     n
//	...                  .     .
//
// It takes nothing from the allocator, so it is right whatever that and the later steps have done.

const (
	// followedUnits covers the scalar registers of every target.
	followedUnits = 96
	// mostFollowed bounds the work on each instruction.
	mostFollowed = 64
)

// contents has, for each register, 1 + the number of the value that it holds, or 0.
type contents [followedUnits]uint8

// stay is some instructions before each of which a register holds a value.
type stay struct {
	span
	reg mach.Reg
}

type follower struct {
	*describer
	homes  []mach.Home // of the values
	widest int         // the most units that an operand covers
}

// follow returns the stays of each home that is a register.
func (d *describer) follow(homes []mach.Home) map[mach.Home][]stay {
	fl := follower{describer: d}
	for _, h := range homes {
		isRegister := h.Kind == mach.DefinedAs || h.Kind == mach.ArrivesIn && h.Reg < followedUnits
		if isRegister && len(fl.homes) < mostFollowed && !slices.Contains(fl.homes, h) {
			fl.homes = append(fl.homes, h)
		}
	}
	hasAssembly := len(d.f.Assembled.Statements) > 0 // whose jumps and writes are not all known
	if len(fl.homes) == 0 || hasAssembly {
		return nil
	}
	for _, class := range d.f.Target.Info().Registers.Classes {
		fl.widest = max(fl.widest, class.Units)
	}
	stays, onEntry := make([][]stay, len(fl.homes)), fl.settle()
	for _, b := range d.f.Order {
		if onEntry[b] == nil {
			continue
		}
		state := *onEntry[b]
		for i := d.blocks[b].from; i < d.blocks[b].to; i++ {
			state.clobber(d.code[i].Inst)
			fl.extend(stays, &state, i)
			fl.step(&state, &d.code[i])
		}
	}
	byHome := map[mach.Home][]stay{}
	for i, h := range fl.homes {
		byHome[h] = stays[i]
	}
	return byHome
}

// settle returns what the registers hold as each block starts. A change only ever empties a register, so it ends.
func (fl *follower) settle() []*contents {
	onEntry := make([]*contents, len(fl.f.Blocks))
	first := fl.f.Order[0]
	onEntry[first] = new(contents)
	for i, h := range fl.homes {
		if h.Kind == mach.ArrivesIn {
			onEntry[first][h.Reg] = uint8(i + 1)
		}
	}
	for work := []ir.Block{first}; len(work) > 0; work = work[1:] {
		b := work[0]
		state := *onEntry[b]
		for i := fl.blocks[b].from; i < fl.blocks[b].to; i++ {
			state.clobber(fl.code[i].Inst)
			fl.step(&state, &fl.code[i])
		}
		for _, edge := range fl.f.Blocks[b].Succs {
			known := onEntry[edge.Block]
			if known == nil {
				onEntry[edge.Block] = new(state)
			}
			if known == nil || known.meet(&state) {
				work = append(work, edge.Block)
			}
		}
	}
	return onEntry
}

// meet empties the registers that hold something else in other, and reports whether there were any.
func (c *contents) meet(other *contents) (changed bool) {
	for r, value := range c {
		if value != 0 && value != other[r] {
			c[r], changed = 0, true
		}
	}
	return changed
}

func (c *contents) clobber(in *mach.Inst) {
	if in.Clobbers == nil && in.Traits&mach.Calls == 0 {
		return
	}
	for r := range mach.Reg(followedUnits) {
		if in.Clobbers == nil || in.Clobbers.Has(r) {
			c[r] = 0
		}
	}
}

func (fl *follower) step(c *contents, in *instruction) {
	if in.leaves { // an epilogue restores registers that it need not name
		clear(c[:])
		return
	}
	moved := uint8(0)
	if in.Traits&mach.Copies != 0 && len(in.Operands) >= 2 && in.Operands[1].Reg < followedUnits {
		moved = c[in.Operands[1].Reg]
	}
	for i, o := range in.Operands {
		if !o.IsDef() || o.Reg >= followedUnits {
			continue
		}
		clear(c[o.Reg:min(followedUnits, int(o.Reg)+fl.unitsOf(in.Inst, o))])
		defined := slices.Index(fl.homes, mach.Home{Kind: mach.DefinedAs, VReg: o.VReg})
		if i == 0 && moved != 0 {
			c[o.Reg] = moved
		} else if defined >= 0 {
			c[o.Reg] = uint8(defined + 1)
		}
	}
}

func (fl *follower) unitsOf(in *mach.Inst, o mach.Operand) int {
	if in.Traits&mach.Tuples != 0 {
		return fl.widest
	}
	return max(1, fl.f.Target.Info().Registers.Classes[fl.f.VRegs[o.VReg].Class].Units)
}

// extend notes where each value is at an index. It stays with one register for as long as that holds it.
func (fl *follower) extend(stays [][]stay, c *contents, index int) {
	for value, own := range stays {
		if n := len(own); n > 0 && own[n-1].to == index && c[own[n-1].reg] == uint8(value+1) {
			own[n-1].to++
		}
	}
	for r, held := range c {
		if held == 0 {
			continue
		}
		own := stays[held-1]
		_, hasName := fl.module.target.Register(mach.Reg(r))
		if hasName && (len(own) == 0 || own[len(own)-1].to <= index) {
			stays[held-1] = append(own, stay{span{index, index + 1}, mach.Reg(r)})
		}
	}
}
