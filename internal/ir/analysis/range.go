package analysis

import (
	"math"

	"github.com/weft/weft/internal/ir"
)

// order is a way to read the bits of an integer as a number.
type order uint8

const (
	unsigned order = iota
	signed
)

func orderOf(p ir.Pred) order {
	if p.IsSigned() {
		return signed
	}
	return unsigned
}

// interval is the ranks from lo to hi. A value's rank is its place in an order, counted from the least value, so
// that one kind of arithmetic serves both orders. It is empty, and its value never computed, if lo is above hi.
type interval struct{ lo, hi uint64 }

// valueRange bounds an integer of at most 64 bits in both orders.
type valueRange struct {
	in    [2]interval // by order
	width int
}

func fullRange(width int) valueRange {
	all := interval{0, ir.LowBits(width)}
	return valueRange{[2]interval{all, all}, width}
}

func rangeOfKnown(k Known) valueRange {
	r := fullRange(k.Width)
	r.in[unsigned] = interval{k.One, k.Max()}
	return r.reconciled()
}

// signBit is the rank of zero in the signed order. Flipping it turns a rank in one order into that in the other.
func (r valueRange) signBit() uint64 { return 1 << (r.width - 1) }

func (r valueRange) isNonNegative() bool { return r.in[signed].lo >= r.signBit() }

// reconciled narrows each order's interval by the other's, where that lies on one side of the sign.
func (r valueRange) reconciled() valueRange {
	sign := r.signBit()
	for o, own := range r.in {
		if own.lo&sign == own.hi&sign {
			other := &r.in[1-o]
			other.lo, other.hi = max(other.lo, own.lo^sign), min(other.hi, own.hi^sign)
		}
	}
	return r
}

// intersect returns the range of a value that lies in both.
func (r valueRange) intersect(other valueRange) valueRange {
	for o := range r.in {
		r.in[o] = interval{max(r.in[o].lo, other.in[o].lo), min(r.in[o].hi, other.in[o].hi)}
	}
	return r.reconciled()
}

// union returns the range of a value that lies in either.
func (r valueRange) union(other valueRange) valueRange {
	for o := range r.in {
		r.in[o] = interval{min(r.in[o].lo, other.in[o].lo), max(r.in[o].hi, other.in[o].hi)}
	}
	return r
}

// canAdd reports whether adding n to any value of the range stays within an order, without wrapping.
func (r valueRange) canAdd(o order, n int64) bool {
	if n < 0 {
		return r.in[o].lo >= -uint64(n)
	}
	return ir.LowBits(r.width)-r.in[o].hi >= uint64(n)
}

// plus returns the range of a sum with a number from least to most.
func (r valueRange) plus(least, most int64) valueRange {
	sum := fullRange(r.width)
	for _, o := range [...]order{unsigned, signed} {
		if r.canAdd(o, min(least, 0)) && r.canAdd(o, max(most, 0)) && r.in[o].lo <= r.in[o].hi {
			sum.in[o] = interval{r.in[o].lo + uint64(least), r.in[o].hi + uint64(most)}
		}
	}
	return sum.reconciled()
}

// signedBounds returns the least and the greatest value as signed numbers.
func (r valueRange) signedBounds() (least, most int64) {
	return int64(r.in[signed].lo - r.signBit()), int64(r.in[signed].hi - r.signBit())
}

// minus returns the range of a difference.
func (r valueRange) minus(other valueRange) valueRange {
	least, most := other.signedBounds()
	if least == math.MinInt64 || most == math.MinInt64 {
		return fullRange(r.width)
	}
	return r.plus(-most, -least)
}

// where returns the part of r whose values compare by pred with some value of other.
func (r valueRange) where(pred ir.Pred, other valueRange) valueRange {
	if pred == ir.EQ {
		return r.intersect(other)
	}
	if pred == ir.NE {
		return r.without(other)
	}
	own, limit := &r.in[orderOf(pred)], other.in[orderOf(pred)]
	isStrict := pred&ir.IfEqual == 0
	if pred&ir.IfLess != 0 {
		if isStrict && limit.hi > 0 {
			limit.hi--
		}
		own.hi = min(own.hi, limit.hi)
	} else {
		if isStrict && limit.lo < ir.LowBits(r.width) {
			limit.lo++
		}
		own.lo = max(own.lo, limit.lo)
	}
	return r.reconciled()
}

// without takes a single value off either end of r.
func (r valueRange) without(value valueRange) valueRange {
	for o := range r.in {
		own, single := &r.in[o], value.in[o]
		switch {
		case single.lo != single.hi || own.lo >= own.hi:
		case own.lo == single.lo:
			own.lo++
		case own.hi == single.lo:
			own.hi--
		}
	}
	return r.reconciled()
}

// isAtMost reports whether each value of r is at most each value of other plus slack.
func (r valueRange) isAtMost(o order, other valueRange, slack int64) bool {
	most, least := r.in[o].hi, other.in[o].lo
	if most <= least {
		return slack >= 0 || least-most >= -uint64(slack)
	}
	return slack > 0 && most-least <= uint64(slack)
}
