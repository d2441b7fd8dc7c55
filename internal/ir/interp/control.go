package interp

import (
	"errors"
	"math/big"
	"slices"

	"github.com/weft/weft/internal/ir"
)

// frame is one call of a function.
type frame struct {
	f         *ir.Func
	values    []Value // Void until computed
	at        ir.Value
	varargs   []Value
	exception Value
}

func (m *Machine) execute(f *ir.Func, args []Value) (Value, *Thrown) {
	if len(args) < len(f.Params) {
		m.fault(Undefined, "%q takes %d arguments, not %d", f.Name(), len(f.Params), len(args))
	}
	if m.depth++; m.depth > maxDepth {
		m.fault(TooLong, "calls nest %d deep", maxDepth)
	}
	caller, top := m.frame, m.stack.next
	fr := &frame{f: f, values: make([]Value, len(f.Insts)), varargs: args[len(f.Params):]}
	for i, p := range f.Params {
		fr.values[p] = m.pass(f, i, args[i])
	}
	for b := range f.Blocks {
		for _, v := range f.Blocks[b].Insts {
			if f.Op(v) == ir.Alloca {
				fr.values[v] = m.slot(f.At(v), f.At(v).Aux)
			}
		}
	}
	m.frame = fr
	result, thrown := m.runBlocks(fr)
	m.frame = caller
	m.depth--
	m.stack.release(top)
	return result, thrown
}

// pass returns what the parameter i of f receives for an argument.
func (m *Machine) pass(f *ir.Func, i int, arg Value) Value {
	if t := f.Type(f.Params[i]); arg.Type != t {
		arg = m.bitcast(arg, t)
	}
	if f.Sig == nil || i >= len(f.Sig.Params) || f.Sig.Params[i].Attrs&ir.ByVal == 0 {
		return arg
	}
	slot := f.Sig.Params[i]
	size := m.size(slot.Pointee)
	private := m.allocate(&m.stack, size, max(uint64(slot.Align), m.module.Align(slot.Pointee)))
	private.copyFrom(m.Memory(m.address(arg), size))
	return Of(arg.Type, private.address)
}

// slot returns the address of fresh stack memory.
func (m *Machine) slot(in *ir.Inst, size uint64) Value {
	if in.Has(ir.PerVScale) {
		size *= uint64(m.opts.VScale)
	}
	a := m.allocate(&m.stack, size, uint64(in.Align()))
	m.scramble(a.Image)
	return Of(in.Type, a.address)
}

func (m *Machine) runBlocks(fr *frame) (Value, *Thrown) {
	f, b := fr.f, ir.Entry
	var args []Value
	for {
		next := -1
		for _, v := range f.Blocks[b].Insts {
			in := f.At(v)
			if in.Op == ir.Phi || in.Op == ir.Copy || in.Op == ir.Alloca {
				continue
			}
			fr.at = v
			if m.opts.Steps--; m.opts.Steps < 0 {
				m.fault(TooLong, "out of steps")
			}
			args = args[:0]
			for _, arg := range f.Args(v) {
				args = append(args, m.get(arg))
			}
			switch {
			case in.Op == ir.Ret:
				return join(args), nil
			case in.Op == ir.Resume:
				return Value{}, &Thrown{args[0]}
			case in.Op == ir.Call || in.Op == ir.Invoke:
				var thrown *Thrown
				next = 0
				if fr.values[v], thrown = m.call(f.Signature(v), args[0], slices.Clone(args[1:])); thrown != nil {
					if in.Op == ir.Call {
						return Value{}, thrown
					}
					fr.exception, next = thrown.Value, 1
				}
			case in.Op.IsTerminator():
				next = m.successor(b, v, args)
			default:
				fr.values[v] = m.step(v, args)
			}
		}
		if f.Terminator(b) == ir.None {
			m.fault(Unsupported, "block %d has no terminator", b)
		}
		b = m.follow(f.Blocks[b].Succs[next])
	}
}

// join returns a function's results as one value.
func join(results []Value) Value {
	switch len(results) {
	case 0:
		return Value{}
	case 1:
		return results[0]
	}
	return Value{Type: ir.Tuple, Members: slices.Clone(results)}
}

// follow gives the phis at the end of an edge their values, all at once.
func (m *Machine) follow(edge ir.Edge) ir.Block {
	f := m.frame.f
	phis := f.Phis(edge.Block)
	var space [8]Value
	incoming := space[:0]
	for _, phi := range phis {
		var value Value
		if f.Op(phi) == ir.Phi {
			m.frame.at = phi
			value = m.get(f.Arg(phi, int(edge.Index)))
		}
		incoming = append(incoming, value)
	}
	for i, phi := range phis {
		m.frame.values[phi] = incoming[i]
	}
	return edge.Block
}

// successor returns which edge the terminator v takes.
func (m *Machine) successor(b ir.Block, v ir.Value, args []Value) int {
	f := m.frame.f
	switch f.Op(v) {
	case ir.Br:
		return 0
	case ir.Unreachable:
		m.fault(Undefined, "unreachable was reached")
	}
	x := m.decide(args[0].Lanes[0], "the operand of a branch")
	switch f.Op(v) {
	case ir.CondBr:
		return 1 - x.Sign()
	case ir.Switch:
		return 1 + slices.IndexFunc(args[1:], func(c Value) bool { return c.Lanes[0].Bits.Cmp(x) == 0 })
	case ir.JumpTable:
		if table := f.Table(v); x.Cmp(big.NewInt(int64(len(table)))) < 0 {
			return int(table[x.Int64()])
		}
	case ir.IndirectBr:
		for i, edge := range f.Blocks[b].Succs {
			if label := f.Blocks[edge.Block].Label; label != 0 && m.code[low(x)] == (target{f.Name(), label}) {
				return i
			}
		}
	}
	m.fault(Undefined, "a jump to %#x, which is none of its targets", x)
	return 0
}

func (m *Machine) call(sig *ir.Signature, callee Value, args []Value) (Value, *Thrown) {
	to, ok := m.code[m.address(callee)]
	if !ok || to.label != 0 {
		m.fault(Undefined, "a call to %s, which is no function", callee)
	}
	g := m.module.Lookup(to.name)
	if g != nil && g.Kind == ir.IFunc {
		resolved, _ := m.execute(m.module.Globals[g.Target].Func, nil)
		return m.call(sig, resolved, args)
	}
	hook := m.opts.Externals[to.name]
	if hook == nil && g != nil && g.Func != nil {
		result, thrown := m.execute(g.Func, args)
		if t := sig.Result(); thrown == nil && t != ir.Void && t != result.Type {
			result = m.bitcast(result, t)
		}
		return result, thrown
	}
	if hook == nil {
		return m.callLibrary(to.name, sig, args), nil
	}
	result, err := hook(m, sig, args)
	thrown, unwinds := errors.AsType[*Thrown](err)
	if err != nil && !unwinds {
		panic(stop{err})
	}
	return result, thrown
}

// get returns the value of an operand.
func (m *Machine) get(v ir.Value) Value {
	fr := m.frame
	for fr.f.Op(v) == ir.Copy {
		v = fr.f.Arg(v, 0)
	}
	if fr.values[v].Type == ir.Void {
		fr.values[v] = m.constant(fr.f, v)
	}
	return fr.values[v]
}

func (m *Machine) constant(f *ir.Func, v ir.Value) Value {
	switch in := f.At(v); in.Op {
	case ir.Const, ir.WideConst:
		x := new(big.Int)
		for _, word := range slices.Backward(f.Words(v)) {
			x.Lsh(x, 64).Or(x, number(word))
		}
		return m.fill(in.Type, func(int) Lane { return Lane{Bits: x} })
	case ir.ConstList:
		list := Value{Type: in.Type}
		for _, member := range f.Args(v) {
			if in.Type.IsAggregate() {
				list.Members = append(list.Members, m.get(member))
			} else {
				list.Lanes = append(list.Lanes, m.get(member).Lanes[0])
			}
		}
		return list
	case ir.Undef:
		return m.fill(in.Type, m.garbage)
	case ir.Symbol:
		return Of(in.Type, m.Address(f.GlobalOf(v)))
	case ir.Extern:
		return Of(in.Type, m.codeAddress(target{name: f.ExternName(v)}))
	}
	m.fault(Unsupported, "value %d (%s) is used before it is defined", v, f.Op(v))
	return Value{}
}
