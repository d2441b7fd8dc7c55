package x86

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

func (t *Target) selectsScalar(f *ir.Func, v ir.Value) bool {
	in := f.At(v)
	ty, from := in.Type, in.Type
	if args := f.Args(v); len(args) > 0 {
		from = f.Type(args[0])
	}
	switch in.Op {
	case ir.Load, ir.Store, ir.Select, ir.And, ir.Or, ir.Xor, ir.Trunc, ir.ZExt, ir.SExt, ir.CmpXchg, ir.Prefetch:
		return true
	case ir.Machine:
		return isGuardLoad(in)
	case ir.PtrAdd:
		n, constant := f.Sint(f.Arg(v, 1))
		isDisplacement := constant && in.Aux < 1<<30 && fitsInt32(n) && fitsInt32(n*int64(in.Aux))
		return ty == ir.I64 && (isScale(int64(in.Aux)) || isDisplacement)
	case ir.Add, ir.Sub, ir.Mul, ir.Shl, ir.LShr, ir.AShr, ir.ICmp,
		ir.SAddOverflow, ir.UAddOverflow, ir.SSubOverflow, ir.USubOverflow:
		return from != ir.I1
	case ir.UDiv, ir.SDiv, ir.URem, ir.SRem, ir.BSwap, ir.Abs, ir.SMulOverflow, ir.UMulOverflow:
		return from.Bits() >= 32
	case ir.SMulHi, ir.UMulHi:
		return ty == ir.I64
	case ir.CtPop:
		return ty.Bits() >= 32 && t.has(popcnt)
	case ir.Ctlz:
		return ty.Bits() >= 32 && (t.has(lzcnt) || in.Has(ir.EdgePoison))
	case ir.Cttz:
		return ty.Bits() >= 32 && (t.has(bmi) || in.Has(ir.EdgePoison))
	case ir.FShl, ir.FShr:
		rotates := f.Arg(v, 0) == f.Arg(v, 1)
		return ty.Bits() >= 32 || rotates && ty != ir.I1
	case ir.FCmp:
		isConstant := in.Pred() == ir.FFalse || in.Pred() == ir.FTrue
		return (isFloatOrDouble(from) || from == ir.FP80) && !isConstant
	case ir.AtomicRMW:
		return selectsUpdate(in.Access().Update, ty, f.Type(f.Arg(v, 1)))
	}
	return mach.IsControl(f, v, stackAlign) || selectsX87(in.Op, ty, from)
}

func (t *Target) lowerScalar(b *ir.Builder, v ir.Value) ir.Value {
	in := *b.At(v)
	switch in.Op {
	case ir.Ctlz, ir.Cttz: // bsr and bsf say nothing of zero
		if x, width := b.Arg(v, 0), int64(in.Type.Bits()); width >= 32 {
			return b.Select(b.CmpInt(ir.EQ, x, 0), b.Int(in.Type, width), b.ApplyFlags(in.Op, ir.EdgePoison, x))
		}
	case ir.BSwap: // of 16 bits
		x := b.Arg(v, 0)
		return b.Apply(ir.FShl, x, x, b.Int(in.Type, 8))
	case ir.VaArg:
		return lowerVaArg(b, in.Type, b.Arg(v, 0))
	case ir.SIToFP: // the x87 unit converts only 64-bit integers here
		if x := b.Arg(v, 0); b.Type(x) != ir.I64 {
			return b.Cast(ir.SIToFP, in.Type, b.Cast(ir.SExt, ir.I64, x))
		}
	case ir.FPToSI:
		return b.CastFlags(ir.Trunc, ir.NSW, in.Type, b.Cast(ir.FPToSI, ir.I64, b.Arg(v, 0)))
	}
	return ir.None
}

func (s selector) selectScalar(v ir.Value) {
	switch in := s.At(v); in.Op {
	case ir.Add, ir.PtrAdd, ir.Sub, ir.And, ir.Or, ir.Xor:
		s.selectArithmetic(v)
	case ir.Mul:
		s.selectMultiply(v)
	case ir.SMulHi, ir.UMulHi:
		s.selectMultiplyHigh(v)
	case ir.UDiv, ir.SDiv, ir.URem, ir.SRem:
		s.selectDivide(v)
	case ir.Shl, ir.LShr, ir.AShr:
		s.selectShift(v)
	case ir.FShl, ir.FShr:
		s.selectFunnel(v)
	case ir.CtPop, ir.Ctlz, ir.Cttz, ir.BSwap, ir.Abs:
		s.selectUnary(v)
	case ir.ICmp, ir.FCmp,
		ir.SAddOverflow, ir.UAddOverflow, ir.SSubOverflow, ir.USubOverflow, ir.SMulOverflow, ir.UMulOverflow:
		s.set(s.Result(v), s.compare(v))
	case ir.Select:
		s.selectChoice(v)
	case ir.Trunc:
		s.Alias(v, s.Reg(s.Arg(v, 0)))
	case ir.ZExt:
		s.Alias(v, s.zeroExtended(s.Arg(v, 0)))
	case ir.SExt:
		s.Alias(v, s.signExtended(s.Arg(v, 0), wordSize(in.Type)))
	case ir.Load:
		s.load(s.Result(v), in.Type, s.addressOf(s.Arg(v, 0)))
	case ir.Store:
		s.selectStore(v)
	case ir.Fence:
		s.selectFence(v)
	case ir.AtomicRMW, ir.CmpXchg:
		s.selectAtomic(v)
	case ir.Prefetch:
		s.emit(mach.Inst{Op: PREFETCH[in.Sub&3], Size: 4}, at(s.addressOf(s.Arg(v, 0))))
	case ir.ThreadLocal:
		s.selectThreadLocal(v)
	case ir.Machine:
		s.selectGuardLoad(v)
	case ir.Alloca:
	default:
		if s.isX87(v) {
			s.selectX87(v)
		} else {
			s.selectControl(v)
		}
	}
}

// selectControl selects what concerns the flow of control and the stack.
func (s selector) selectControl(v ir.Value) {
	switch in := s.At(v); in.Op {
	case ir.CondBr:
		own := mach.Ref{Kind: mach.BlockRef, Index: uint32(s.Block)} // where Branch finds the other successor
		s.Emit(mach.Inst{Op: JCC, Cond: s.condition(s.Arg(v, 0)), Traits: mach.Branches, Ref: own})
	case ir.JumpTable:
		s.selectJumpTable(v)
	case ir.IndirectBr:
		s.emit(mach.Inst{Op: JMPR, Size: 8}, s.source(s.Arg(v, 0)))
	case ir.BlockAddress:
		s.lea(s.Result(v), 8, address{ref: mach.Ref{Kind: mach.BlockRef, Index: uint32(in.Aux)}})
	case ir.Call, ir.Invoke:
		s.selectCall(v)
	case ir.Ret:
		s.selectReturn(v)
	case ir.LandingPad:
		s.Land(v, integerBank.Results)
	case ir.TypeID:
		s.moveImm(s.Result(v), int64(s.Out.TypeID(s.GlobalOf(s.Arg(v, 0)))))
	case ir.VaStart:
		s.selectVaStart(v)
	case ir.Trap, ir.Unreachable:
		s.Emit(mach.Inst{Op: UD2})
	case ir.DebugTrap:
		s.Emit(mach.Inst{Op: INT3})
	case ir.ReturnAddress:
		s.load(s.Result(v), ir.I64, address{ref: s.IncomingSlot(-8)})
	default:
		s.selectStack(v)
	}
}

// selectJumpTable adds an entry to the table's own address, so the table needs no relocation at run time.
func (s selector) selectJumpTable(v ir.Value) {
	table, distance, target := s.TempIn(gpr), s.TempIn(gpr), s.TempIn(gpr)
	index := s.zeroExtended(s.Arg(v, 0))
	s.lea(table, 8, address{ref: s.NewTable(v)})
	s.emit(mach.Inst{Op: MOVSXD, Size: 8}, def(distance), at(address{base: table, index: index, scale: 4}))
	s.emit(mach.Inst{Op: ADD.reg, Size: 8}, def(target), use(distance), use(table))
	jump := mach.Inst{Op: JMPR, Size: 8}
	if tracksBranches(s.Func) {
		jump.Form = untracked
	}
	s.emit(jump, use(target))
}

func (s selector) selectStack(v ir.Value) {
	move := mach.Inst{Op: MOV, Size: 8}
	s.Out.Frame.Dynamic = s.Out.Frame.Dynamic || s.Op(v) != ir.FrameAddress
	s.reserveFramePointer()
	switch s.Op(v) {
	case ir.FrameAddress:
		s.Emit(move, s.Result(v).Def(), rbp.Use())
	case ir.StackSave:
		s.Emit(move, s.Result(v).Def(), rsp.Use())
	case ir.StackRestore:
		s.Emit(move, rsp.Def(), s.Reg(s.Arg(v, 0)).Use())
	case ir.DynAlloca:
		top, bottom := s.TempIn(gpr), s.TempIn(gpr)
		s.Emit(move, top.Def(), rsp.Use())
		s.alu(&SUB, 8, bottom, top, s.Arg(v, 0))
		s.emit(mach.Inst{Op: GROWSTACK, Size: 8}, def(s.Result(v)), use(bottom))
	}
}
