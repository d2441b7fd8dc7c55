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
	case ir.Call, ir.Invoke:
		g := f.Callee(v)
		return g == nil || !g.IsIntrinsic()
	case ir.Load, ir.Store, ir.Select, ir.And, ir.Or, ir.Xor, ir.Trunc, ir.ZExt, ir.SExt, ir.CmpXchg, ir.Fence, ir.Prefetch, ir.Trap,
		ir.DebugTrap, ir.Alloca, ir.StackSave, ir.StackRestore, ir.VaStart, ir.BlockAddress, ir.ThreadLocal, ir.TypeID,
		ir.ReturnAddress, ir.FrameAddress, ir.Result, ir.Opaque, ir.Barrier, ir.Br, ir.CondBr, ir.JumpTable, ir.IndirectBr, ir.Ret,
		ir.Unreachable:
		return true
	case ir.DynAlloca:
		return in.Align() <= stackAlign && from == ir.I64
	case ir.PtrAdd:
		n, constant := f.Sint(f.Arg(v, 1))
		return ty == ir.I64 && (in.Aux <= 8 && ir.IsPow2(in.Aux) || constant && in.Aux < 1<<30 && fitsInt32(n) && fitsInt32(n*int64(in.Aux)))
	case ir.Add, ir.Sub, ir.Mul, ir.Shl, ir.LShr, ir.AShr, ir.ICmp, ir.SAddOverflow, ir.UAddOverflow, ir.SSubOverflow, ir.USubOverflow:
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
		return ty.Bits() >= 32 || ty != ir.I1 && f.Arg(v, 0) == f.Arg(v, 1)
	case ir.FCmp:
		return (from == ir.Float || from == ir.Double || from == ir.FP80) && in.Pred() != ir.FFalse && in.Pred() != ir.FTrue
	case ir.AtomicRMW:
		return selectsUpdate(in.Access().Update, ty, f.Type(f.Arg(v, 1)))
	}
	return selectsX87(in.Op, ty, from)
}

func (t *Target) lowerScalar(b *ir.Builder, v ir.Value) ir.Value {
	in := *b.At(v)
	switch in.Op {
	case ir.CtPop, ir.Ctlz, ir.Cttz:
		return t.lowerBitCount(b, v)
	case ir.BSwap:
		x := b.Arg(v, 0)
		return b.Apply(ir.FShl, x, x, b.Int(in.Type, 8))
	case ir.DynAlloca:
		slack := int64(max(0, in.Align()-stackAlign))
		in.Sub = 0
		room := b.Emit(in, b.ApplyInt(ir.Add, b.Resize(ir.ZExt, ir.I64, b.Arg(v, 0)), slack))
		return b.ApplyInt(ir.And, b.ApplyInt(ir.Add, room, slack), -slack-stackAlign)
	case ir.VaCopy:
		return b.Memory(ir.MemCopy, ir.Void, 8, ir.Access{}, b.Arg(v, 0), b.Arg(v, 1), b.Int(ir.I64, vaListSize))
	case ir.VaArg:
		return lowerVaArg(b, in.Type, b.Arg(v, 0))
	case ir.SIToFP:
		if x := b.Arg(v, 0); b.Type(x) != ir.I64 {
			return b.Cast(ir.SIToFP, in.Type, b.Cast(ir.SExt, ir.I64, x))
		}
	case ir.FPToSI:
		return b.CastFlags(ir.Trunc, ir.NSW, in.Type, b.Cast(ir.FPToSI, ir.I64, b.Arg(v, 0)))
	}
	return ir.None
}

func (t *Target) lowerBitCount(b *ir.Builder, v ir.Value) ir.Value {
	op, ty, x := b.Op(v), b.Type(v), b.Arg(v, 0)
	bits := int64(ty.Bits())
	switch {
	case ty == ir.I1 || op == ir.CtPop && bits >= 32:
		return ir.None
	case bits >= 32:
		return b.Select(b.CmpInt(ir.EQ, x, 0), b.Int(ty, bits), b.ApplyFlags(op, ir.EdgePoison, x))
	}
	// A bit beside the narrow ones stops the count.
	x = b.Cast(ir.ZExt, ir.I32, x)
	switch op {
	case ir.Ctlz:
		x = b.ApplyInt(ir.Or, b.ApplyInt(ir.Shl, x, 32-bits), 1<<(31-bits))
	case ir.Cttz:
		x = b.ApplyInt(ir.Or, x, 1<<bits)
	}
	return b.CastFlags(ir.Trunc, ir.NUW, ty, b.ApplyFlags(op, ir.EdgePoison, x))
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
	case ir.ICmp, ir.FCmp, ir.SAddOverflow, ir.UAddOverflow, ir.SSubOverflow, ir.USubOverflow, ir.SMulOverflow, ir.UMulOverflow:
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
	case ir.AtomicRMW, ir.CmpXchg, ir.Fence:
		s.selectAtomic(v)
	case ir.Prefetch:
		s.emit(mach.Inst{Op: PREFETCH[in.Sub&3], Size: 4}, at(s.addressOf(s.Arg(v, 0))))
	case ir.ThreadLocal:
		s.selectThreadLocal(v)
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
		s.selectLandingPad(v)
	case ir.TypeID:
		s.moveImm(s.Result(v), int64(s.Out.TypeID(s.GlobalOf(s.Arg(v, 0)))))
	case ir.VaStart:
		s.selectVaStart(v)
	case ir.Trap, ir.Unreachable:
		s.Emit(mach.Inst{Op: UD2})
	case ir.DebugTrap:
		s.Emit(mach.Inst{Op: INT3})
	case ir.ReturnAddress:
		s.load(s.Result(v), ir.I64, address{ref: s.incoming(-8)})
	default:
		s.selectStack(v)
	}
}

func (s selector) selectJumpTable(v ir.Value) {
	s.Out.Tables = append(s.Out.Tables, mach.Table{From: s.Block, Succs: s.Table(v)})
	table, distance, target := s.TempIn(gpr), s.TempIn(gpr), s.TempIn(gpr)
	index := s.zeroExtended(s.Arg(v, 0))
	s.lea(table, 8, address{ref: mach.Ref{Kind: mach.TableRef, Index: uint32(len(s.Out.Tables) - 1)}})
	s.emit(mach.Inst{Op: MOVSXD, Size: 8}, def(distance), at(address{base: table, index: index, scale: 4}))
	s.emit(mach.Inst{Op: ADD.reg, Size: 8}, def(target), use(distance), use(table))
	s.emit(mach.Inst{Op: JMPR, Size: 8}, use(target))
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
