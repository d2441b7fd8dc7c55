package x86

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// load reads exactly the bytes of a value of any held type.
func (s selector) load(dst mach.VReg, t ir.Type, a address) {
	switch size := t.Bytes(); {
	case s.t.ClassOf(t) != gpr:
		s.loadVector(dst, t, a)
	case size == 8:
		s.extend(dst, MOV, 8, at(a))
	default:
		s.extend(dst, zeroExtensions[ir.Log2(size)], 4, at(a))
	}
}

// store writes exactly the bytes of a value of any held type.
func (s selector) store(a address, t ir.Type, src mach.VReg) {
	if s.t.ClassOf(t) != gpr {
		s.storeVector(a, t, src)
		return
	}
	s.emit(mach.Inst{Op: MOVM, Size: uint8(t.Bytes())}, at(a), use(src))
}

func (s selector) storeImm(a address, size int, n int64) {
	s.emit(mach.Inst{Op: MOVI, Size: uint8(size), Imm: n}, at(a))
}

// selectStore lets the store do the last step of its value, where an instruction can.
func (s selector) selectStore(v ir.Value) {
	pointer, x := s.Args2(v)
	t := s.Type(x)
	n, constant := s.imm(x)
	part, isLane := s.storablePart(x)
	change := s.changeInPlace(v)
	switch {
	case s.At(v).Access().Ordering == ir.SeqCst && t.IsInt(): // an exchange is a fence too
		exchange := mach.Inst{Op: XCHGM, Size: uint8(t.Bytes())}
		s.emit(exchange, def(s.TempIn(gpr)), use(s.Reg(x)), at(s.addressOf(pointer)))
	case t == ir.I1 && (constant || !s.isZeroExtended(x, 8)): // in memory it is a byte of 0 or 1
		s.store(s.addressOf(pointer), t, s.zeroExtended(x))
	case constant && t.IsInt():
		s.storeImm(s.addressOf(pointer), t.Bytes(), n)
	case s.Op(x) == ir.Undef:
	case s.Folds(x, ir.BSwap) && s.t.has(movbe):
		s.emit(mach.Inst{Op: MOVBEM, Size: uint8(t.Bytes())}, at(s.addressOf(pointer)), use(s.Reg(s.Arg(x, 0))))
	case isLane:
		s.storePart(pointer, part)
	case change != ir.None:
		s.update(aluOf[s.Op(x)], 0, s.addressOf(pointer), change)
	default:
		s.store(s.addressOf(pointer), t, s.Reg(x))
	}
}

// changeInPlace returns y if a store writes what was just loaded from the same place and changed by y, and else None.
//
//	*p = *p + y   =>   add y, (p)
func (s selector) changeInPlace(store ir.Value) ir.Value {
	pointer, result := s.Args2(store)
	op := s.Op(result)
	if aluOf[op] == nil || !s.Folds(result, op) || s.At(store).Has(ir.Volatile) || s.Type(result) == ir.I1 {
		return ir.None
	}
	isOld := func(x ir.Value) bool { return s.FoldsLoad(x) && s.Arg(x, 0) == pointer }
	switch x, y := s.Args2(result); {
	case isOld(x):
		return y
	case isOld(y) && op.Commutes():
		return x
	}
	return ir.None
}

func (s selector) update(ops *aluOps, form uint16, a address, y ir.Value) {
	in := mach.Inst{Op: ops.mem, Size: uint8(s.Type(y).Bytes()), Form: form}
	if n, ok := s.imm(y); ok {
		in.Op, in.Imm = ops.memImm, n
		s.emit(in, at(a))
	} else {
		s.emit(in, at(a), use(s.Reg(y)))
	}
}

var lockedOps = [ir.NumUpdates]*aluOps{
	ir.UpdateAdd: &ADD, ir.UpdateSub: &SUB, ir.UpdateAnd: &AND, ir.UpdateOr: &OR, ir.UpdateXor: &XOR,
}

// selectsUpdate reports whether one instruction does an AtomicRMW. Its result is Void if it is unused.
func selectsUpdate(u ir.Update, result, operand ir.Type) bool {
	givesOldValue := u == ir.UpdateXchg || u == ir.UpdateAdd || u == ir.UpdateSub // by xchg or xadd
	return operand.IsInt() && !operand.IsVector() && (givesOldValue || result == ir.Void && lockedOps[u] != nil)
}

// selectFence emits nothing for the weaker orders: the processor reorders only a store with a later load.
func (s selector) selectFence(v ir.Value) {
	if access := s.At(v).Access(); access.Ordering == ir.SeqCst && access.Scope != ir.SingleThread {
		s.Emit(mach.Inst{Op: MFENCE})
	}
}

// selectAtomic selects an AtomicRMW or a CmpXchg. A locked instruction has the strongest order, and so serves for all.
func (s selector) selectAtomic(v ir.Value) {
	in, update := s.At(v), s.At(v).Access().Update
	a, x := s.addressOf(s.Arg(v, 0)), s.Arg(v, 1)
	size, old := uint8(s.Type(x).Bytes()), s.TempIn(gpr)
	if in.Type != ir.Void {
		s.Alias(v, old)
	}
	switch {
	case in.Op == ir.CmpXchg:
		exchange := mach.Inst{Op: CMPXCHG, Size: size, Form: locked}
		s.emit(exchange, at(a), use(s.Reg(s.Arg(v, 2))), useIn(s.Reg(x), rax), defIn(old, rax))
	case update == ir.UpdateXchg:
		s.emit(mach.Inst{Op: XCHGM, Size: size}, def(old), use(s.Reg(x)), at(a))
	case in.Type == ir.Void:
		s.update(lockedOps[update], locked, a, x)
	default:
		addend := s.Reg(x)
		if update == ir.UpdateSub {
			negated := s.TempIn(gpr)
			s.emit(mach.Inst{Op: NEG, Size: max(4, size)}, def(negated), use(addend))
			addend = negated
		}
		s.emit(mach.Inst{Op: XADD, Size: size, Form: locked}, at(a), operand(old.Over(1)), use(addend))
	}
}
