package interp

import (
	"math/big"
	"slices"

	"github.com/weft/weft/internal/ir"
)

// step executes an instruction that does not change the flow of control.
func (m *Machine) step(v ir.Value, args []Value) Value {
	f := m.frame.f
	in := f.At(v)
	switch op := in.Op; {
	case op.IsLanewise():
		return m.Apply(in, args...)
	case op.IsAccess():
		return m.memoryOp(in, args)
	case op == ir.Shuffle:
		return m.shuffle(in.Type, f.Mask(v), args)
	case op.IsCrossLane():
		return m.acrossLanes(in, args)
	}
	switch in.Op {
	case ir.Constrained:
		plain := in.Unconstrained()
		return m.Apply(&plain, args...)
	case ir.Bitcast:
		return m.bitcast(args[0], in.Type)
	case ir.ExtractValue, ir.Result:
		return args[0].Members[in.Aux]
	case ir.InsertValue:
		members := slices.Clone(args[0].Members)
		members[in.Aux] = args[1]
		return Value{Type: in.Type, Members: members}
	case ir.Pair:
		halves := Value{Type: ir.Vector(2, args[0].Type), Lanes: []Lane{args[0].Lanes[0], args[1].Lanes[0]}}
		return m.bitcast(halves, in.Type)
	case ir.BlockAddress:
		return Of(in.Type, m.codeAddress(target{f.Name(), uint32(in.Aux)}))
	case ir.ThreadLocal, ir.Opaque:
		return args[0]
	case ir.TypeID:
		return Of(in.Type, args[0].Uint())
	case ir.ReturnAddress, ir.FrameAddress:
		return m.fill(in.Type, m.garbage)
	case ir.LandingPad:
		return m.frame.exception
	case ir.Fence, ir.Barrier, ir.Prefetch, ir.Nop:
		return Value{}
	case ir.Trap, ir.DebugTrap:
		m.fault(Trapped, "%s", in.Op)
	}
	return m.stackOp(in, args)
}

// stackOp executes the operations on the frame. A va_list is one pointer to the arguments in 8-byte slots.
func (m *Machine) stackOp(in *ir.Inst, args []Value) Value {
	const slotAlign = 8
	pointer := m.module.Ptr(0)
	switch in.Op {
	case ir.DynAlloca:
		return m.slot(in, m.address(args[0]))
	case ir.StackSave:
		return Of(in.Type, m.stack.next)
	case ir.StackRestore:
		m.stack.release(m.address(args[0]))
	case ir.LifetimeStart, ir.LifetimeEnd:
		if a := m.find(args[0].Uint()); a != nil && a.address >= stackStart {
			a.dead = in.Op == ir.LifetimeEnd
			m.scramble(a.Image)
		}
	case ir.VaStart:
		var size uint64
		for _, arg := range m.frame.varargs {
			size += ir.AlignUp(m.size(arg.Type), slotAlign)
		}
		at := m.allocate(&m.stack, size, slotAlign).address
		m.Store(m.address(args[0]), Of(pointer, at))
		for _, arg := range m.frame.varargs {
			m.Store(at, arg)
			at += ir.AlignUp(m.size(arg.Type), slotAlign)
		}
	case ir.VaCopy:
		m.Store(m.address(args[0]), m.Load(pointer, m.address(args[1])))
	case ir.VaArg:
		at := m.address(m.Load(pointer, m.address(args[0])))
		m.Store(m.address(args[0]), Of(pointer, at+ir.AlignUp(m.size(in.Type), slotAlign)))
		return m.Load(in.Type, at)
	default:
		m.fault(Unsupported, "the operation %s", in.Op)
	}
	return Value{}
}

// address returns a scalar that is an address or a length.
func (m *Machine) address(v Value) uint64 { return low(m.decide(v.Lanes[0], "an address or length")) }

// isSet reports whether lane i of a mask enables an access or a move.
func (m *Machine) isSet(mask Value, i int) bool {
	x := m.decide(mask.Lanes[i], "a mask lane")
	if !isMask(x, mask.Type.ElemBits()) {
		m.fault(Undefined, "the mask lane %#x is neither all ones nor all zeros", x)
	}
	return x.Sign() != 0
}

func isMask(x *big.Int, bits int) bool { return bits == 1 || x.Sign() == 0 || x.Cmp(ones(bits)) == 0 }
