package arm

import (
	"slices"
	"strconv"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// The registers.
const (
	r0       mach.Reg = 1
	r9                = r0 + 9
	base              = r0 + 10 // points at the slots where the stack pointer moves
	fp                = r0 + 11
	ip                = r0 + 12
	sp                = r0 + 13
	lr                = r0 + 14
	pc                = r0 + 15
	s0                = r0 + 16
	d8                = s0 + 16
	d16               = s0 + 32
	numUnits          = s0 + 64
)

// The register classes.
const (
	gpr mach.Class = 1 + iota
	single
	double // also a short vector
	quad
	lowDouble // those that consist of singles, as does the next
	lowQuad
	doubles3 // consecutive registers, as are the rest
	quads2
	quads3
	quads4
)

// spaced returns n registers of some units each.
func spaced(first mach.Reg, n, units int) []mach.Reg {
	regs := make([]mach.Reg, n)
	for i := range regs {
		regs[i] = first + mach.Reg(i*units)
	}
	return regs
}

// floatClass returns the registers of some units below an end, with those that a call keeps last.
func floatClass(name string, units int, end mach.Reg) mach.ClassInfo {
	step := min(units&-units, 4)
	regs := slices.Concat(spaced(d16, 32/step, step), spaced(s0, 32/step, step))
	regs = slices.DeleteFunc(regs, func(r mach.Reg) bool { return r+mach.Reg(units) > end })
	return mach.ClassInfo{Name: name, Units: units, Bytes: 4 * units, Regs: regs}
}

var classes = []mach.ClassInfo{
	gpr:    {Name: "gpr", Units: 1, Bytes: 4, Regs: slices.Concat(mach.Range(r0, 4), []mach.Reg{lr}, mach.Range(r0+4, 8))},
	single: floatClass("single", 1, d16), double: floatClass("double", 2, numUnits), quad: floatClass("quad", 4, numUnits),
	lowDouble: floatClass("low double", 2, d16), lowQuad: floatClass("low quad", 4, d16),
	doubles3: floatClass("tuple", 6, numUnits), quads2: floatClass("tuple", 8, numUnits),
	quads3: floatClass("tuple", 12, numUnits), quads4: floatClass("tuple", 16, numUnits),
}

// classOfUnits gives the class that covers some units of the float bank.
var classOfUnits = [...]mach.Class{1: single, 2: double, 4: quad, 6: doubles3, 8: quads2, 12: quads3, 16: quads4}

var savedIntegers = append(mach.Range(r0+4, 8), lr)

func appendCore(out []byte, r mach.Reg) []byte {
	if r >= sp {
		return append(out, [...]string{"sp", "lr", "pc"}[r-sp]...)
	}
	return strconv.AppendUint(append(out, 'r'), uint64(r-r0), 10)
}

// appendFloat spells the register of 1, 2 or 4 units that starts at r.
func appendFloat(out []byte, r mach.Reg, units int) []byte {
	return strconv.AppendInt(append(out, "sdq"[units/2]), int64(int(r-s0)/units), 10)
}

func registers() mach.Registers {
	names := make([]string, numUnits)
	for r := r0; r < s0; r++ {
		names[r] = string(appendCore(nil, r))
	}
	for r := s0; r < numUnits; r++ {
		names[r] = string(appendFloat(nil, r, 1))
	}
	return mach.Registers{Classes: classes, Names: names, Saved: mach.SetOf(slices.Concat(savedIntegers, mach.Range(d8, 16))...)}
}

// ClassOf returns the registers for a type that is held.
func (t *Target) ClassOf(ty ir.Type) mach.Class { return classOf(ty) }

func classOf(t ir.Type) mach.Class {
	switch {
	case t.Bytes() > 8:
		return quad
	case t.IsVector() || t == ir.Double:
		return double
	case t.IsFloat():
		return single
	}
	return gpr
}
