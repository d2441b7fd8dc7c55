package interp

import "github.com/weft/weft/internal/ir"

func (m *Machine) memoryOp(in *ir.Inst, args []Value) Value {
	switch in.Op {
	case ir.Load:
		return m.load(in.Type, m.address(args[0]), in.Align())
	case ir.Store:
		m.store(m.address(args[0]), args[1], in.Align())
	case ir.MaskedLoad, ir.ExpandLoad, ir.Gather:
		mask, passthrough := args[len(args)-2], args[len(args)-1]
		locate := m.locator(in, in.Type, args)
		return m.build(in.Type, func(i int) Lane {
			if !m.isSet(mask, i) {
				return passthrough.Lanes[i]
			}
			address, align := locate(i)
			return m.load(in.Type.Elem(), address, align).Lanes[0]
		})
	case ir.MaskedStore, ir.CompressStore, ir.Scatter:
		value, mask := args[len(args)-2], args[len(args)-1]
		locate := m.locator(in, value.Type, args)
		for i, l := range value.Lanes {
			if m.isSet(mask, i) {
				address, align := locate(i)
				m.store(address, scalar(value.Type.Elem(), l), align)
			}
		}
	case ir.AtomicRMW:
		old := m.load(args[1].Type, m.address(args[0]), in.Align())
		m.store(m.address(args[0]), m.update(in.Access().Update, old, args[1]), in.Align())
		return old
	case ir.CmpXchg:
		old := m.load(args[1].Type, m.address(args[0]), in.Align())
		if m.isSet(m.compare(ir.EQ, old, args[1]), 0) {
			m.store(m.address(args[0]), args[2], in.Align())
		}
		return old
	default:
		m.bulkOp(in.Op, in.Align(), args)
	}
	return Value{}
}

// locator returns a function that gives the address and alignment of each enabled lane of a masked access, in turn.
func (m *Machine) locator(in *ir.Inst, t ir.Type, args []Value) func(lane int) (uint64, int) {
	size, taken := m.size(t.Elem()), uint64(0)
	return func(lane int) (uint64, int) {
		base, offset := m.address(args[0]), uint64(lane)*size
		switch in.Op {
		case ir.Gather, ir.Scatter:
			index := signed(m.decide(args[1].Lanes[lane], "an index"), args[1].Type.ElemBits())
			return (base + low(index)*uint64(in.Access().Scale)) & ir.LowBits(args[0].Type.ElemBits()), in.Align()
		case ir.ExpandLoad, ir.CompressStore:
			offset = taken * size
			taken++
		}
		lowest := offset | uint64(in.Align())
		return base + offset, int(lowest & -lowest)
	}
}

func (m *Machine) bulkOp(op ir.Op, align int, args []Value) {
	size := m.address(args[2])
	if size == 0 {
		return
	}
	to := m.access(m.address(args[0]), size, align, true)
	if op == ir.MemSet {
		m.pack(to.slice(0, 1), m.apply(ir.Trunc, ir.I8, args[1]))
		for i := uint64(1); i < size; i *= 2 {
			to.slice(i, size-i).copyFrom(to.slice(0, i))
		}
		return
	}
	a, b := m.address(args[0]), m.address(args[1])
	if op == ir.MemCopy && a != b && max(a, b)-min(a, b) < size {
		m.fault(Undefined, "memcpy of %d bytes between %#x and %#x, which overlap", size, a, b)
	}
	to.copyFrom(m.access(b, size, align, false))
}

var updateOps = [...]ir.Op{
	ir.UpdateAdd: ir.Add, ir.UpdateSub: ir.Sub, ir.UpdateAnd: ir.And, ir.UpdateOr: ir.Or, ir.UpdateXor: ir.Xor,
	ir.UpdateSMax: ir.SMax, ir.UpdateSMin: ir.SMin, ir.UpdateUMax: ir.UMax, ir.UpdateUMin: ir.UMin,
	ir.UpdateFAdd: ir.FAdd, ir.UpdateFSub: ir.FSub, ir.UpdateFMax: ir.MaxNum, ir.UpdateFMin: ir.MinNum,
}

// update returns what an AtomicRMW stores.
func (m *Machine) update(u ir.Update, old, x Value) Value {
	t := old.Type
	switch u {
	case ir.UpdateXchg:
		return x
	case ir.UpdateNand:
		return m.apply(ir.Xor, t, m.apply(ir.And, t, old, x), scalar(t, truth(true, t.ElemBits())))
	case ir.UpdateIncWrap:
		return m.apply(ir.Select, t, m.compare(ir.UGE, old, x), Of(t, 0), m.apply(ir.Add, t, old, Of(t, 1)))
	case ir.UpdateDecWrap:
		wraps := m.apply(ir.Or, ir.I1, m.compare(ir.EQ, old, Of(t, 0)), m.compare(ir.UGT, old, x))
		return m.apply(ir.Select, t, wraps, x, m.apply(ir.Sub, t, old, Of(t, 1)))
	}
	return m.apply(updateOps[u], t, old, x)
}
