package neon

import "github.com/weft/weft/internal/ir"

// Passing says how vectors travel to and from calls. Arm's conventions define only those of 8 and 16 bytes, so for
// the others it is as in LLVM, whose code weft's must link with.
type Passing struct {
	// HalfLanes says that a register can carry several lanes of half or of bfloat.
	HalfLanes bool
	// PadsOneLane says that a vector register carries a lone i8, i16, i32 or float.
	PadsOneLane bool
}

// The sizes of the registers, in bits.
const shortBits, fullBits = 64, 128

// CarrierOf is mach.Info.CarrierOf.
func (p Passing) CarrierOf(t ir.Type) ir.Type {
	lanes, bits := t.Lanes(), t.ElemBits()
	fits := p.isLane(t.Elem())
	switch {
	case lanes == 1:
		if p.PadsOneLane && fits && bits < 64 && (t.IsInt() || bits == 32) {
			return t.WithLanes(shortBits / bits)
		}
		if t.IsFloat() && bits == 16 && !p.HalfLanes {
			return ir.Float
		}
	case !ir.IsPow2(lanes):
		if padded := t.WithLanes(ir.CeilPow2(lanes)); fits && isRegister(padded) {
			return padded
		}
	case fits && t.Bits() >= shortBits:
		return t
	case t.IsInt():
		if wider := t.WithBits(max(8, ir.CeilPow2(bits), shortBits/lanes)); isRegister(wider) {
			return wider
		}
	case fits:
		return t.WithLanes(shortBits / bits)
	}
	return carrierOfLane(t.Elem())
}

func isRegister(t ir.Type) bool { return t.Bits() == shortBits || t.Bits() == fullBits }

func (p Passing) isLane(t ir.Type) bool {
	if t.IsFloat() && t.Bits() == 16 {
		return p.HalfLanes
	}
	return Holds(ir.Vector(2, t))
}

func carrierOfLane(t ir.Type) ir.Type {
	switch {
	case t == ir.I64:
		return ir.Double // it is a vector of 8 bytes, and so takes a vector register
	case t.IsInt():
		return ir.Int(max(32, ir.CeilPow2(t.Bits())))
	}
	return t
}
