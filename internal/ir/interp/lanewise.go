package interp

import (
	"math/big"

	"github.com/weft/weft/internal/ir"
)

// operands are the known bits of one lane of each operand, and the operands' lane types.
type operands struct {
	bits  [3]*big.Int
	types [3]ir.Type
	n     int
}

// Apply returns the result of a lanewise operation. Only the operation, type, flags, Sub and Aux of in count.
func (m *Machine) Apply(in *ir.Inst, args ...Value) Value {
	n := m.lanes(in.Type)
	for i, arg := range args {
		if len(arg.Lanes) != n && (in.Op != ir.Select || len(args[0].Lanes) != 1) && !in.Type.IsAggregate() {
			m.fault(Unsupported, "operand %d is a %s", i, arg.Type)
		}
	}
	switch in.Op {
	case ir.Select:
		return m.choose(in, args[0], args[1], args[2])
	case ir.Freeze:
		return freeze(args[0])
	}
	return m.build(in.Type, func(i int) Lane { return m.applyLane(in, args, i) })
}

func (m *Machine) apply(op ir.Op, t ir.Type, args ...Value) Value {
	return m.Apply(&ir.Inst{Op: op, Type: t}, args...)
}

func (m *Machine) compare(p ir.Pred, x, y Value) Value {
	op := ir.ICmp
	if p.IsFloat() {
		op = ir.FCmp
	}
	return m.Apply(&ir.Inst{Op: op, Sub: uint8(p), Type: x.Type.AsBool()}, x, y)
}

func (m *Machine) applyLane(in *ir.Inst, args []Value, i int) Lane {
	o := operands{n: len(args)}
	var lanes [3]Lane
	poison, unknown := false, false
	for k, arg := range args {
		lanes[k] = arg.Lanes[i]
		o.bits[k], o.types[k] = lanes[k].Bits, arg.Type.Elem()
		poison, unknown = poison || lanes[k].Poison, unknown || lanes[k].Unknown != nil
	}
	if in.Op.IsDivision() {
		m.checkDivision(in.Op, lanes[0], lanes[1], in.Type.ElemBits())
	}
	if !poison {
		if result, ok := m.evaluate(in, &o); ok && unknown {
			return m.spread(in, o, lanes[:len(args)], result)
		} else if ok {
			return result
		}
	}
	return m.poison(in.Type.ElemBits())
}

func (m *Machine) checkDivision(op ir.Op, x, y Lane, bits int) {
	if y.Poison || y.Bits.Sign() == 0 {
		m.fault(Undefined, "division by %s", y)
	}
	if (op == ir.SDiv || op == ir.SRem) && y.Bits.Cmp(ones(bits)) == 0 && (x.Poison || x.Bits.Cmp(bit(bits-1)) == 0) {
		m.fault(Undefined, "signed division of %s by -1", x)
	}
}

// evaluate computes one lane from known bits. It reports false if the result is poison.
func (m *Machine) evaluate(in *ir.Inst, o *operands) (Lane, bool) {
	switch {
	case in.Op == ir.PtrAdd:
		return m.offset(in, o)
	case in.Op.IsCast():
		return convert(in, o.bits[0], o.types[0])
	case o.types[0].IsFloat():
		return floatOp(in, o)
	}
	return integerOp(in, o)
}

// spread marks the bits of result that the operands' unknown bits can change. It tries each operand with those
// all clear and all set where that is conclusive, and otherwise gives up on the whole lane.
func (m *Machine) spread(in *ir.Inst, o operands, lanes []Lane, result Lane) Lane {
	hopeless := Lane{Bits: result.Bits, Unknown: ones(in.Type.ElemBits())}
	for k, l := range lanes {
		if l.Unknown != nil && !extremesSuffice(in.Op, k, l, o.types[k]) {
			return hopeless
		}
	}
	for choice := range 1 << len(lanes) {
		for k, l := range lanes {
			switch {
			case l.Unknown == nil:
			case choice>>k&1 == 0:
				o.bits[k] = new(big.Int).AndNot(l.Bits, l.Unknown)
			default:
				o.bits[k] = new(big.Int).Or(l.Bits, l.Unknown)
			}
		}
		other, ok := m.evaluate(in, &o)
		if !ok {
			return hopeless
		}
		result = result.or(other)
	}
	return result
}

// extremesSuffice reports whether operand k has only two values, is a quiet NaN whatever its unknown bits, or has
// each of its bits go to the result apart from the others.
func extremesSuffice(op ir.Op, k int, l Lane, t ir.Type) bool {
	switch op {
	case ir.And, ir.Or, ir.Xor, ir.BSwap, ir.BitReverse, ir.FNeg, ir.FAbs, ir.CopySign,
		ir.Trunc, ir.ZExt, ir.SExt, ir.PtrToInt, ir.IntToPtr, ir.AddrSpaceCast:
		return true
	case ir.Shl, ir.LShr, ir.AShr, ir.FShl, ir.FShr:
		if k < op.Arity()-1 {
			return true
		}
	}
	if t.IsFloat() {
		f := formatOf(t)
		if least := new(big.Int).AndNot(l.Bits, l.Unknown); f.isNaN(least) && !f.isSignaling(least) {
			return true
		}
	}
	return l.Unknown.TrailingZeroBits() == uint(l.Unknown.BitLen()-1)
}

func (m *Machine) offset(in *ir.Inst, o *operands) (Lane, bool) {
	n := o.types[0].ElemBits()
	distance := new(big.Int).Mul(signed(o.bits[1], o.types[1].ElemBits()), big.NewInt(int64(in.Aux)))
	sum := new(big.Int).Add(o.bits[0], distance)
	if in.Has(ir.InBounds) && distance.Sign() != 0 {
		if a := m.find(low(o.bits[0])); a == nil || !sum.IsUint64() || sum.Uint64() < a.address || sum.Uint64() > a.end() {
			return Lane{}, false
		}
	}
	return Lane{Bits: wrap(sum, n)}, !in.Has(ir.NUW) || distance.Sign() >= 0 && fitsUnsigned(sum, n)
}

func (m *Machine) choose(in *ir.Inst, cond, x, y Value) Value {
	if t := x.Type; t.IsAggregate() {
		members := make([]Value, len(x.Members))
		for i := range members {
			members[i] = m.choose(in, cond, x.Members[i], y.Members[i])
		}
		return Value{Type: t, Members: members}
	}
	bits := x.Type.ElemBits()
	return m.build(x.Type, func(i int) Lane {
		c := cond.Lanes[min(i, len(cond.Lanes)-1)]
		if c.Poison || !isMask(c.Bits, cond.Type.ElemBits()) {
			return m.poison(bits)
		}
		chosen, other := x.Lanes[i], y.Lanes[i]
		if c.Bits.Sign() == 0 {
			chosen, other = other, chosen
		}
		if c.Unknown != nil {
			chosen = chosen.or(other)
		}
		if x.Type.IsFloat() && !chosen.Poison {
			var ok bool
			if chosen, ok = formatOf(x.Type).relax(in.Flags, chosen); !ok {
				return m.poison(bits)
			}
		}
		return chosen
	})
}

func freeze(v Value) Value {
	frozen := Value{Type: v.Type}
	for _, l := range v.Lanes {
		l.Poison = false
		frozen.Lanes = append(frozen.Lanes, l)
	}
	for _, member := range v.Members {
		frozen.Members = append(frozen.Members, freeze(member))
	}
	return frozen
}
