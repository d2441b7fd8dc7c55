package mach

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// WorkType returns the vector type that v computes on, a scalable one first, or Void if it is scalar work.
// Calls, returns and their like count as scalar work.
func WorkType(f *ir.Func, v ir.Value) ir.Type {
	switch f.Op(v) {
	case ir.Call, ir.Invoke, ir.Ret, ir.Result, ir.VaArg, ir.AtomicRMW, ir.CmpXchg, ir.Barrier, ir.Opaque, ir.Asm:
		return ir.Void
	}
	work := f.Type(v)
	for _, arg := range f.Args(v) {
		if t := f.Type(arg); t.IsScalable() || t.IsVector() && !work.IsVector() {
			work = t
		}
	}
	if !work.IsVector() {
		return ir.Void
	}
	return work
}

// IsControl reports whether v concerns the flow of control or the stack, in a form that every CPU selects.
func IsControl(f *ir.Func, v ir.Value, stackAlign int) bool {
	switch in := f.At(v); in.Op {
	case ir.Call, ir.Invoke:
		g := f.Callee(v)
		return g == nil || !g.IsIntrinsic()
	case ir.Asm: // only a target that takes inline assembly sees any
		return true
	case ir.DynAlloca:
		return in.Align() <= stackAlign && f.Type(f.Arg(v, 0)) == in.Type
	case ir.Fence, ir.Trap, ir.DebugTrap, ir.Alloca, ir.StackSave, ir.StackRestore, ir.VaStart, ir.BlockAddress, ir.ThreadLocal, ir.TypeID,
		ir.ReturnAddress, ir.FrameAddress, ir.Result, ir.Opaque, ir.Barrier, ir.Br, ir.CondBr, ir.JumpTable, ir.IndirectBr, ir.Ret, ir.Unreachable:
		return true
	}
	return false
}

// ConstantLane returns the lane that an ExtractLane or an InsertLane names. One out of range gives poison, so it wraps.
func (s *Selection) ConstantLane(v ir.Value) int64 {
	args := s.Args(v)
	return int64(s.At(args[len(args)-1]).Aux % uint64(s.Type(args[0]).Lanes()))
}

// Transfer emits a call or a tail call, by the opcode indirect unless the callee has a name. Its address is then
// the first operand, in the register through if that is set.
func (s *Selection) Transfer(in Inst, call ir.Value, operands []Operand, indirect Opcode, through Reg) {
	if callee := s.Arg(call, 0); s.Op(callee) == ir.Symbol || s.Op(callee) == ir.Extern {
		in.Ref, _ = s.SymbolRef(callee)
	} else {
		in.Op, operands = indirect, slices.Insert(operands, 0, s.Reg(callee).Use().In(through))
	}
	s.Emit(in, operands...)
}

// JoinInto puts values in the consecutive parts of a register.
func (s *Selection) JoinInto(whole VReg, parts []ir.Value) {
	operands := []Operand{whole.Def()}
	for _, part := range parts {
		operands = append(operands, s.Reg(part).Use())
	}
	s.Emit(Inst{Op: Join}, operands...)
}

// SplitResults says that the n results of v, of type t, are the consecutive parts of a register.
func (s *Selection) SplitResults(v ir.Value, whole VReg, n int, t ir.Type) {
	results, operands := make([]VReg, n), make([]Operand, 0, n+1)
	s.Results(v, results)
	for _, r := range results {
		if r == 0 {
			r = s.Temp(t)
		}
		operands = append(operands, r.Def())
	}
	s.Emit(Inst{Op: Split}, append(operands, whole.Use())...)
}
