package cost

import "github.com/weft/weft/internal/ir"

// Type is a scalar or a vector type. A query on the zero Type, or on one beyond weft's limits, has no valid cost.
type Type struct{ t ir.Type }

// Int returns the integer type of a width.
func Int(bits int) Type {
	if bits < 1 || bits > ir.MaxIntBits {
		return Type{}
	}
	return Type{ir.Int(bits)}
}

// Float returns the IEEE type of 16, 32, 64 or 128 bits, or for 80 the x87's.
func Float(bits int) Type {
	for _, t := range [...]ir.Type{ir.Float, ir.Double, ir.Half, ir.FP80, ir.FP128} {
		if t.Bits() == bits {
			return Type{t}
		}
	}
	return Type{}
}

// BFloat returns the type of the upper half of a 32-bit float.
func BFloat() Type { return Type{ir.BFloat} }

// Pointer returns the type of a pointer into an address space, which is 0 on a CPU.
func Pointer(space int) Type {
	if space < 0 || space > ir.MaxAddrSpace {
		return Type{}
	}
	return Type{ir.Ptr(space, 64)}
}

// Vector returns the type of some lanes of a scalar type.
func Vector(lanes int, elem Type) Type {
	if lanes < 1 || lanes > ir.MaxLanes || elem.t == ir.Void || elem.t.IsVector() {
		return Type{}
	}
	return Type{ir.Vector(lanes, elem.t)}
}

// Scalable returns the type of vscale times some lanes.
func Scalable(lanes int, elem Type) Type {
	if Vector(lanes, elem) == (Type{}) {
		return Type{}
	}
	return Type{ir.Scalable(lanes, elem.t)}
}

// String returns LLVM's spelling of the type.
func (t Type) String() string { return t.t.String() }
