package aarch64

import (
	"slices"
	"strconv"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// The registers. The zero register and the stack pointer share an encoding.
const (
	x0       mach.Reg = 1
	x1                = x0 + 1
	x8                = x0 + 8
	x16               = x0 + 16
	x17               = x0 + 17
	x18               = x0 + 18 // the platform's
	x19               = x0 + 19 // points at the slots where the stack pointer moves
	fp                = x0 + 29
	lr                = x0 + 30
	zr                = x0 + 31
	sp                = x0 + 32
	v0                = x0 + 33
	p0                = v0 + 32
	numUnits          = p0 + 16
)

// The register classes.
const (
	gpr    mach.Class = 1 + iota
	vec64             // a scalar float or a short vector
	vec128            // also fp128
	scalable
	predicate // the first eight, which can govern any instruction
	pair      // consecutive vectors, as are the next two
	triple
	quad
	vecLow    // v0 to v15, which limits an operand
	vecLowest // v0 to v7
)

// number returns a register's encoding.
func number(r mach.Reg) uint32 {
	switch {
	case r >= p0:
		return uint32(r - p0)
	case r >= v0:
		return uint32(r - v0)
	}
	return uint32(min(r, zr) - x0)
}

func isGPR(r mach.Reg) bool { return r < v0 }

func appendReg(out []byte, letter byte, r mach.Reg) []byte {
	switch {
	case r == zr:
		return append(out, letter, 'z', 'r')
	case r == sp && letter == 'w':
		return append(out, "wsp"...)
	case r == sp:
		return append(out, "sp"...)
	}
	return strconv.AppendUint(append(out, letter), uint64(number(r)), 10)
}

var (
	calleeSaved = slices.Concat(mach.Range(x19, 10), mach.Range(v0+8, 8))
	vectors     = slices.Concat(mach.Range(v0, 8), mach.Range(v0+16, 16), mach.Range(v0+8, 8))
)

// Go's assembler has x27, and its signal handler finds the goroutine in x28.
const goRegisters = 2

func registers(inGo bool, reserved mach.RegSet) mach.Registers {
	kept := mach.Range(x19, 10)
	if inGo {
		kept = kept[:len(kept)-goRegisters]
	}
	integers := slices.DeleteFunc(slices.Concat(mach.Range(x8, 8), mach.Range(x0, 8), kept), reserved.Has)
	names := make([]string, numUnits)
	for r := x0; r < numUnits; r++ {
		names[r] = string(appendReg(nil, "xvp"[max(0, int(r)-int(v0)+32)/32], r))
	}
	tuples := func(n int) mach.ClassInfo {
		starts := slices.DeleteFunc(slices.Clone(vectors), func(r mach.Reg) bool { return r+mach.Reg(n) > p0 })
		return mach.ClassInfo{Name: "tuple", Units: n, Bytes: 16 * n, Regs: starts}
	}
	return mach.Registers{
		Classes: []mach.ClassInfo{
			gpr:       {Name: "gpr", Units: 1, Bytes: 8, Regs: integers},
			vec64:     {Name: "vec64", Units: 1, Bytes: 8, Regs: vectors},
			vec128:    {Name: "vec128", Units: 1, Bytes: 16, Regs: vectors},
			scalable:  {Name: "scalable", Units: 1, Bytes: 16, Scalable: true, Regs: vectors},
			predicate: {Name: "predicate", Units: 1, Bytes: 2, Scalable: true, Regs: mach.Range(p0, 8)},
			pair:      tuples(2), triple: tuples(3), quad: tuples(4),
			vecLow:    {Name: "vec.low", Units: 1, Bytes: 16, Regs: mach.Range(v0, 16)},
			vecLowest: {Name: "vec.lowest", Units: 1, Bytes: 16, Regs: mach.Range(v0, 8)},
		},
		Names: names, Saved: mach.SetOf(calleeSaved...), HalfSaved: mach.SetOf(mach.Range(v0+8, 8)...), HalfBytes: 8,
	}
}

// ClassOf returns the registers for a type that is held.
func (t *Target) ClassOf(ty ir.Type) mach.Class { return classOf(ty) }

func classOf(t ir.Type) mach.Class {
	switch {
	case t.IsScalable() && t.IsBool():
		return predicate
	case t.IsScalable():
		return scalable
	case !t.IsVector() && !t.IsFloat():
		return gpr
	case t.Bytes() > 8:
		return vec128
	}
	return vec64
}
