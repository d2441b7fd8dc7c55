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

func (s selector) selectStore(v ir.Value) {
	pointer, x := s.Args2(v)
	t := s.Type(x)
	n, constant := s.imm(x)
	switch {
	case s.At(v).Access().Ordering == ir.SeqCst && t.IsInt():
		s.emit(mach.Inst{Op: XCHGM, Size: uint8(t.Bytes())}, def(s.TempIn(gpr)), use(s.Reg(x)), at(s.addressOf(pointer)))
	case t == ir.I1 && !s.isZeroExtended(x, 8) || t == ir.I1 && constant:
		s.store(s.addressOf(pointer), t, s.zeroExtended(x))
	case constant && t.IsInt():
		s.storeImm(s.addressOf(pointer), t.Bytes(), n)
	case s.Op(x) == ir.Undef:
	case s.Folds(x, ir.BSwap) && s.t.has(movbe):
		s.emit(mach.Inst{Op: MOVBEM, Size: uint8(t.Bytes())}, at(s.addressOf(pointer)), use(s.Reg(s.Arg(x, 0))))
	case s.Folds(x, ir.ExtractLane) && s.storeLane(pointer, x):
	case !s.updateInPlace(v):
		s.store(s.addressOf(pointer), t, s.Reg(x))
	}
}

// updateInPlace selects a store of what was just loaded from the same place and changed, and reports whether v is one.
func (s selector) updateInPlace(v ir.Value) bool {
	pointer, result := s.Args2(v)
	op := s.Op(result)
	if aluOf[op] == nil || !s.Folds(result, op) || s.At(v).Has(ir.Volatile) {
		return false
	}
	isOld := func(x ir.Value) bool { return s.FoldsLoad(x) && s.Arg(x, 0) == pointer }
	old, y := s.Args2(result)
	if !isOld(old) && op.Commutes() {
		old, y = y, old
	}
	if !isOld(old) || s.Type(old) == ir.I1 {
		return false
	}
	s.update(aluOf[op], 0, s.addressOf(pointer), y)
	return true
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

var lockedOps = [ir.NumUpdates]*aluOps{ir.UpdateAdd: &ADD, ir.UpdateSub: &SUB, ir.UpdateAnd: &AND, ir.UpdateOr: &OR, ir.UpdateXor: &XOR}

// selectsUpdate reports whether one instruction does an AtomicRMW. Its result is Void if it is unused.
func selectsUpdate(u ir.Update, result, operand ir.Type) bool {
	return operand.IsInt() && !operand.IsVector() && (u == ir.UpdateXchg || u == ir.UpdateAdd || u == ir.UpdateSub ||
		result == ir.Void && lockedOps[u] != nil)
}

func (s selector) selectAtomic(v ir.Value) {
	in := s.At(v)
	access := in.Access()
	if in.Op == ir.Fence {
		if access.Ordering == ir.SeqCst && access.Scope != ir.SingleThread {
			s.Emit(mach.Inst{Op: MFENCE})
		}
		return
	}
	a, x := s.addressOf(s.Arg(v, 0)), s.Arg(v, 1)
	size, old := uint8(s.Type(x).Bytes()), s.TempIn(gpr)
	if in.Type != ir.Void {
		s.Alias(v, old)
	}
	switch {
	case in.Op == ir.CmpXchg:
		s.emit(mach.Inst{Op: CMPXCHG, Size: size, Form: locked}, at(a), use(s.Reg(s.Arg(v, 2))), operand(s.Reg(x).Use().In(rax)), operand(old.Def().In(rax)))
	case access.Update == ir.UpdateXchg:
		s.emit(mach.Inst{Op: XCHGM, Size: size}, def(old), use(s.Reg(x)), at(a))
	case in.Type == ir.Void:
		s.update(lockedOps[access.Update], locked, a, x)
	default:
		addend := s.Reg(x)
		if access.Update == ir.UpdateSub {
			negated := s.TempIn(gpr)
			s.emit(mach.Inst{Op: NEG, Size: max(4, size)}, def(negated), use(addend))
			addend = negated
		}
		s.emit(mach.Inst{Op: XADD, Size: size, Form: locked}, at(a), operand(old.Over(1)), use(addend))
	}
}
