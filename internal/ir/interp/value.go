package interp

import (
	"fmt"
	"math/big"
	"strings"

	"github.com/weft/weft/internal/ir"
)

// Value is a scalar or vector in Lanes, or an aggregate or tuple in Members. It never changes.
type Value struct {
	Type    ir.Type
	Lanes   []Lane
	Members []Value
}

// Lane is the bits of a scalar, as a number that is not negative. Its numbers are shared, so they never change.
type Lane struct {
	Bits    *big.Int
	Unknown *big.Int // the bits that may differ between correct executions; nil if there are none
	Poison  bool
}

// Of returns the scalar or vector of type t whose lanes have these bits.
func Of(t ir.Type, lanes ...uint64) Value {
	v := Value{Type: t, Lanes: make([]Lane, len(lanes))}
	for i, bits := range lanes {
		v.Lanes[i].Bits = number(bits & ir.LowBits(t.ElemBits()))
	}
	return v
}

func scalar(t ir.Type, l Lane) Value { return Value{Type: t, Lanes: []Lane{l}} }

// Uint returns the low bits of a scalar.
func (v Value) Uint() uint64 { return low(v.Lanes[0].Bits) }

// Int returns a scalar of at most 64 bits as a signed number.
func (v Value) Int() int64 { return ir.SignExtend(v.Uint(), v.Type.ElemBits()) }

// Float returns the double nearest to a floating-point scalar.
func (v Value) Float() float64 { return formatOf(v.Type).float64(v.Lanes[0].Bits) }

// IsKnown reports whether v has neither poison nor unknown bits.
func (v Value) IsKnown() bool {
	for _, l := range v.Lanes {
		if l.Unknown != nil {
			return false
		}
	}
	for _, member := range v.Members {
		if !member.IsKnown() {
			return false
		}
	}
	return true
}

// String shows the bits of each lane in hexadecimal.
func (v Value) String() string {
	var parts []string
	for _, l := range v.Lanes {
		parts = append(parts, l.String())
	}
	for _, member := range v.Members {
		parts = append(parts, member.String())
	}
	return v.Type.String() + " (" + strings.Join(parts, ", ") + ")"
}

// String shows the bits in hexadecimal, then those that are unknown after a question mark.
func (l Lane) String() string {
	switch {
	case l.Poison:
		return "poison"
	case l.Unknown != nil:
		return fmt.Sprintf("%#x?%#x", l.Bits, l.Unknown)
	}
	return fmt.Sprintf("%#x", l.Bits)
}

// allows reports whether got is a value that l may stand for.
func (l Lane) allows(got Lane) bool {
	if l.Poison || got.Poison {
		return l.Poison
	}
	difference := new(big.Int).Xor(l.Bits, got.Bits)
	if l.Unknown != nil {
		difference.AndNot(difference, l.Unknown)
	}
	return difference.Sign() == 0
}

// or returns l with whatever other has differently marked as unknown.
func (l Lane) or(other Lane) Lane {
	unknown := new(big.Int).Xor(l.Bits, other.Bits)
	for _, mask := range [...]*big.Int{l.Unknown, other.Unknown} {
		if mask != nil {
			unknown.Or(unknown, mask)
		}
	}
	l.Unknown = nonzero(unknown)
	return l
}

var zero, one = big.NewInt(0), big.NewInt(1)

func number(x uint64) *big.Int { return new(big.Int).SetUint64(x) }

func bit(n int) *big.Int { return new(big.Int).Lsh(one, uint(n)) }

func ones(n int) *big.Int {
	x := bit(n)
	return x.Sub(x, one)
}

func nonzero(x *big.Int) *big.Int {
	if x.Sign() == 0 {
		return nil
	}
	return x
}

// wrap returns x modulo 2 to the n.
func wrap(x *big.Int, n int) *big.Int {
	switch {
	case x.Sign() >= 0 && x.BitLen() <= n:
		return x
	case n <= 64 && x.IsInt64():
		return number(uint64(x.Int64()) & ir.LowBits(n))
	}
	mask := ones(n)
	return mask.And(x, mask)
}

func low(x *big.Int) uint64 { return wrap(x, 64).Uint64() }

// signed returns the number that n bits stand for in two's complement.
func signed(x *big.Int, n int) *big.Int {
	switch {
	case x.Bit(n-1) == 0:
		return x
	case n <= 64:
		return big.NewInt(ir.SignExtend(x.Uint64(), n))
	}
	return new(big.Int).Sub(x, bit(n))
}

// truth returns a mask lane of n bits.
func truth(b bool, n int) Lane {
	switch {
	case !b:
		return Lane{Bits: zero}
	case n == 1:
		return Lane{Bits: one}
	}
	return Lane{Bits: ones(n)}
}
