package mach

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// Convention is a calling convention.
type Convention struct {
	// BankOf returns the registers that carry a held type.
	BankOf func(t ir.Type) *Bank
	// Unnamed lists one type for each bank that carries variadic arguments.
	Unnamed []ir.Type
	// Clobbers is what a call may overwrite.
	Clobbers RegSet

	SlotBytes   int // the least size and alignment of an argument on the stack
	MaxArgAlign int // bounds the alignment of an argument on the stack; 0 for no bound
	StackAlign  int // at a call
	RedZone     int // bytes below the stack pointer that signals leave alone

	// ExtendsTo is the type to which zeroext and signext widen a value.
	ExtendsTo ir.Type
	// EvenPairs says that an integer of two parts starts at an even register.
	EvenPairs bool
	// Exhausts says that once an argument misses its bank, so do all later ones.
	Exhausts bool
	// UnnamedOnStack says that variadic arguments take no registers.
	UnnamedOnStack bool
	// MaxUnnamedBytes, if not 0, is the size of the largest variadic argument that takes a register.
	MaxUnnamedBytes int

	StructRet        Reg  // carries an sret pointer, if not the next argument register
	ReturnsStructRet bool // the callee hands its sret pointer back as a result
	Nest             Reg  // carries a static chain
}

// Bank is the registers for one kind of value, in the order of their use. A value takes the first whose
// units are all free, so a narrow one fills the gap that a wide one left.
type Bank struct {
	Args, Results []Reg
	Units         int // that each register covers
}

// Place is where an argument or result travels: a register, or else an offset among the stack arguments.
type Place struct {
	Reg    Reg
	Offset int64
}

// Assignment is the places of a list of arguments or results.
type Assignment struct {
	Places     []Place
	Taken      RegSet
	StackBytes int64
	StackAlign int
}

func (a *Assignment) reset() { *a = Assignment{Places: a.Places[:0]} }

// Count returns how many of the registers are taken.
func (a *Assignment) Count(regs []Reg) int {
	n := 0
	for _, r := range regs {
		if a.Taken.Has(r) {
			n++
		}
	}
	return n
}

func (a *Assignment) firstFree(regs []Reg, units int) int {
	return slices.IndexFunc(regs, func(r Reg) bool {
		for unit := range Reg(units) {
			if a.Taken.Has(r + unit) {
				return false
			}
		}
		return true
	})
}

func (a *Assignment) take(regs []Reg, units int) {
	for _, r := range regs {
		for unit := range Reg(units) {
			a.Taken.Add(r + unit)
		}
	}
}

func (a *Assignment) assign(regs []Reg, units int) {
	a.take(regs, units)
	for _, r := range regs {
		a.Places = append(a.Places, Place{Reg: r})
	}
}

// AssignResults gives each result a register, and reports whether there are enough.
func (c *Convention) AssignResults(results []ir.Slot, a *Assignment) bool {
	a.reset()
	for i := range results {
		bank := c.BankOf(results[i].Type)
		next := a.firstFree(bank.Results, bank.Units)
		if next < 0 {
			return false
		}
		a.assign(bank.Results[next:next+1], bank.Units)
	}
	return true
}

// ReturnsInRegisters reports whether results need no memory.
func (c *Convention) ReturnsInRegisters(results []ir.Slot) bool {
	var space [8]Place
	return c.AssignResults(results, &Assignment{Places: space[:0]})
}

// AssignParams gives each of a lowered signature's parameters its place.
func (c *Convention) AssignParams(types *ir.Types, sig *ir.Signature, a *Assignment) {
	a.reset()
	for len(a.Places) < len(sig.Params) {
		i := len(a.Places)
		switch slot := &sig.Params[i]; {
		case slot.Attrs&ir.ByVal != 0:
			size, align := byValShape(types, slot)
			c.assignStack(a, size, align)
		case slot.Attrs&ir.StructRet != 0 && c.StructRet != NoReg:
			a.Places = append(a.Places, Place{Reg: c.StructRet})
		case slot.Attrs&ir.Nest != 0 && c.Nest != NoReg:
			a.Places = append(a.Places, Place{Reg: c.Nest})
		default:
			c.assignValue(a, slot, sig.Variadic && i >= sig.Fixed)
		}
	}
}

func byValShape(types *ir.Types, slot *ir.Slot) (size int64, align int) {
	if align = int(slot.Align); align == 0 {
		align = int(types.Align(slot.Pointee))
	}
	return int64(types.Size(slot.Pointee)), align
}

// assignValue places one part, or both halves of a double-width integer, which never straddle.
func (c *Convention) assignValue(a *Assignment, slot *ir.Slot, unnamed bool) {
	parts, size := 1, ir.CeilPow2(slot.Type.Bytes())
	if slot.Parts == 2 && slot.Part == 0 && slot.Whole.IsInt() && !slot.Whole.IsVector() {
		parts = 2
	}
	bank := c.BankOf(slot.Type)
	if !unnamed || !c.UnnamedOnStack && (c.MaxUnnamedBytes == 0 || size <= c.MaxUnnamedBytes) {
		next := a.firstFree(bank.Args, bank.Units)
		if parts == 2 && c.EvenPairs && next%2 == 1 {
			a.take(bank.Args[next:next+1], bank.Units)
			next++
		}
		if next >= 0 && next+parts <= len(bank.Args) {
			a.assign(bank.Args[next:next+parts], bank.Units)
			return
		}
		if c.Exhausts {
			a.take(bank.Args, bank.Units)
		}
	}
	c.assignStack(a, int64(size), parts*size)
	if parts == 2 {
		c.assignStack(a, int64(size), size)
	}
}

func (c *Convention) assignStack(a *Assignment, size int64, align int) {
	align = max(align, c.SlotBytes)
	if c.MaxArgAlign != 0 {
		align = min(align, c.MaxArgAlign)
	}
	offset := ir.AlignUp(a.StackBytes, int64(align))
	a.Places = append(a.Places, Place{Offset: offset})
	a.StackBytes, a.StackAlign = offset+ir.AlignUp(size, int64(c.SlotBytes)), max(a.StackAlign, align)
}
