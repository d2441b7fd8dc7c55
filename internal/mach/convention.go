package mach

import (
	"cmp"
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
	// Split, if set, says of a scalar or a vector of several parts whether they take consecutive registers or none,
	// and gives the alignment of the first, or 0 for the part's own.
	Split func(whole, part ir.Type) (isBlock bool, align int)
	// Exhausts says that once an argument misses its bank, so do all later ones.
	Exhausts bool
	// IsBlock, if set, reports whether the parts of an aggregate, which are of one type, take consecutive registers or none.
	IsBlock func(whole *ir.Aggregate, part ir.Type) bool
	// Straddles, if set, is the bank in which a block or a byval argument may start and go on into an empty stack.
	Straddles *Bank
	// UnnamedSlotBytes, if not 0, says that variadic arguments take no registers, and is SlotBytes for them.
	UnnamedSlotBytes int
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
	// IsStack says that the results lie on a stack of registers, from which the caller must pop even unused ones.
	IsStack bool
}

// Place is where an argument or result travels: a register, or else an offset among the stack arguments.
// A byval argument that starts in a register has an Offset below 0, as if the last register lay just below the stack.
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
			c.assignByVal(a, types, slot)
		case slot.Attrs&ir.StructRet != 0 && c.StructRet != NoReg:
			a.Places = append(a.Places, Place{Reg: c.StructRet})
		case slot.Attrs&ir.Nest != 0 && c.Nest != NoReg:
			a.Places = append(a.Places, Place{Reg: c.Nest})
		default:
			parts, align := c.together(types, sig.Params[i:])
			c.assignValue(a, slot, parts, align, sig.Variadic && i >= sig.Fixed)
		}
	}
}

func byValShape(types *ir.Types, slot *ir.Slot) (size int64, align int) {
	align = cmp.Or(int(slot.StackAlign), int(slot.Align), int(types.Align(slot.Pointee)))
	return int64(types.Size(slot.Pointee)), align
}

// together returns how many slots from the first on are placed as one, and their alignment.
func (c *Convention) together(types *ir.Types, slots []ir.Slot) (parts, align int) {
	first := &slots[0]
	size := ir.CeilPow2(first.Type.Bytes())
	switch whole := first.Whole; {
	case first.Part > 0:
	case whole.IsAggregate():
		alike := !slices.ContainsFunc(slots[:first.Parts], func(s ir.Slot) bool { return s.Type != first.Type })
		if alike && c.IsBlock != nil && c.IsBlock(types.Aggregate(whole), first.Type) {
			return first.Parts, cmp.Or(int(first.StackAlign), int(types.Align(whole)))
		}
	case first.Parts < 2:
	case first.Parts == 2 && !whole.IsVector():
		return 2, 2 * size
	case c.Split != nil:
		isBlock, align := c.Split(whole, first.Type)
		if isBlock {
			return first.Parts, max(size, align)
		}
		return 1, max(size, align)
	}
	return 1, size
}

// firstRun returns the index of the first n free registers in a row, which may run past the last, or -1.
func (c *Convention) firstRun(a *Assignment, bank *Bank, n int, even bool) int {
	for i := range bank.Args {
		taken := func(r Reg) bool { return a.Taken.HasAny(r, bank.Units) }
		if (!even || i%2 == 0) && !slices.ContainsFunc(bank.Args[i:min(i+n, len(bank.Args))], taken) {
			if even {
				a.take(bank.Args[:i], bank.Units)
			}
			return i
		}
	}
	return -1
}

func (c *Convention) assignByVal(a *Assignment, types *ir.Types, slot *ir.Slot) {
	size, align := byValShape(types, slot)
	if bank := c.Straddles; bank != nil {
		words := int(ir.AlignUp(size, int64(c.SlotBytes))) / c.SlotBytes
		next := c.firstRun(a, bank, words, align > c.SlotBytes)
		if left := len(bank.Args) - next; next >= 0 && (words <= left || a.StackBytes == 0) {
			a.take(bank.Args[next:next+min(words, left)], 1)
			a.Places = append(a.Places, Place{Offset: -int64(c.SlotBytes * left)})
			a.StackBytes += int64(c.SlotBytes * max(0, words-left))
			return
		}
		a.take(bank.Args, 1)
	}
	c.assignStack(a, 1, size, align, c.SlotBytes)
}

func (c *Convention) assignValue(a *Assignment, slot *ir.Slot, parts, align int, unnamed bool) {
	t := slot.Type
	bank, size, least := c.BankOf(t), ir.CeilPow2(t.Bytes()), c.SlotBytes
	switch {
	case unnamed && c.UnnamedSlotBytes != 0:
		least = c.UnnamedSlotBytes
	case !unnamed || c.MaxUnnamedBytes == 0 || size <= c.MaxUnnamedBytes:
		next := c.firstRun(a, bank, parts, c.EvenPairs && align > size && t.IsInt() && !t.IsVector())
		if fit := min(parts, len(bank.Args)-next); next >= 0 && (fit == parts || bank == c.Straddles && a.StackBytes == 0) {
			if a.assign(bank.Args[next:next+fit], bank.Units); fit == parts {
				return
			}
			parts -= fit
		}
		if c.Exhausts {
			a.take(bank.Args, bank.Units)
		}
	}
	if t.IsScalable() {
		ir.Refuse(0, "more arguments of scalable types than there are registers for are not supported")
	}
	if slot.Whole.IsVector() { // its lanes are not packed, as the members of an aggregate are
		size = max(size, least)
	}
	c.assignStack(a, parts, int64(size), align, least)
}

func (c *Convention) assignStack(a *Assignment, parts int, size int64, align, least int) {
	align = max(align, least)
	if c.MaxArgAlign != 0 {
		align = min(align, c.MaxArgAlign)
	}
	offset := ir.AlignUp(a.StackBytes, int64(align))
	for range parts {
		a.Places, offset = append(a.Places, Place{Offset: offset}), offset+size
	}
	a.StackBytes, a.StackAlign = ir.AlignUp(offset, int64(least)), max(a.StackAlign, align)
}
